#!/usr/bin/env bats
# What the build needs, and what it says when something is missing.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

CHECK=$ROOT/scripts/dependencies/check

# A search path for pkg-config without yajl, and with an old GLib.
spoil_modules() {
    mkdir modules
    for folder in $(pkg-config --variable pc_path pkg-config | tr : ' '); do
        [[ ! -d $folder ]] || find "$folder" -name '*.pc' ! -name yajl.pc -exec cp -nt modules {} +
    done
    sed -i 's/^Version:.*/Version: 2.56.4/' modules/glib-2.0.pc
    export PKG_CONFIG_LIBDIR=$PWD/modules
}

@test "make names what is missing or too old, with its packages, and compiles nothing" {
    spoil_modules
    run -2 make -s -j4 -C "$ROOT" O="$PWD/build"
    assert_contains "$output" "cannot be built without yajl."
    assert_contains "$output" $'apt-get install libyajl-dev\n'
    assert_contains "$output" $'dnf install yajl-devel\n'
    assert_contains "$output" "too old to build pretally, which needs GLib 2.68 or later."
    assert_silent find . -name '*.o'
}

@test "the library alone needs none of the tool's libraries" {
    spoil_modules
    run -0 make -n -C "$ROOT" O="$PWD/build" shim
    assert_contains "$output" "scripts/dependencies/check shim"
    assert_silent "$CHECK" shim
}

@test "headers and static libraries are looked for as the compiler would" {
    run -1 env CPPFLAGS=-nostdinc "$CHECK" shim
    assert_contains "$output" "without the headers of glibc 2.34 or later, the headers of Linux"
    mkdir -p old/linux && touch old/unistd.h old/linux/perf_event.h
    run -1 env CPPFLAGS=-Iold "$CHECK" shim
    assert_contains "$output" "too old to build pretally, which needs the headers of glibc 2.34"
    mkdir libraries && ar rc libraries/libiberty.a
    run -1 env LDFLAGS=-Llibraries "$CHECK" tools
    assert_contains "$output" "without libiberty."
}

@test "without apt, quickstart lists the packages for Fedora and RHEL, and so does the manual" {
    mkdir bin
    ln -s "$(command -v bash)" "$(command -v dirname)" "$(command -v cat)" bin
    run -1 env PATH="$PWD/bin" "$ROOT/scripts/quickstart"
    assert_contains "$output" "dnf install $("$CHECK" list fedora)"
    assert_contains "$(tr -d '\\\n' <"$ROOT/docs/installing.md" | tr -s ' ')" "$("$CHECK" list fedora)"
}

@test "the check knows every package that quickstart installs" {
    assert_equal "$("$CHECK" list debian | xargs -n1 | sort)" "$(sort "$ROOT/scripts/packages/build.txt")"
}

@test "a function of GLib's from after 2.68 does not compile, even without WERROR" {
    mkdir -p tools
    cp "$ROOT/Makefile" .
    use() {
        printf '#include <glib.h>\nvoid use(void);\nvoid use(void) { %s; }\n' "$1" >tools/use.c
        make -s -B build/tool-objects/tools/use.o WERROR=
    }
    use 'g_tree_node_first(NULL)'
    run -2 use 'g_tree_remove_all(NULL)'
    assert_contains "$output" g_tree_remove_all
}
