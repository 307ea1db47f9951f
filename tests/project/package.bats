#!/usr/bin/env bats
# The .deb, and make install and uninstall. Nothing is installed outside the test's folder.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

setup_file() {
    command -v dpkg-shlibdeps >/dev/null || return 0
    DEB=$("$ROOT/scripts/package/deb" "$BUILD" "$BATS_FILE_TMPDIR")
    export DEB
}

unpack() {
    [[ ${DEB-} ]] || not_installed dpkg-dev
    dpkg-deb --raw-extract "$DEB" root
}

make_here() {
    make --silent -C "$ROOT" O="$BUILD" PREFIX="$PWD/prefix" "$@"
}

@test "the package depends on every library that it loads, and on nothing that is missing" {
    unpack
    depends=$(dpkg-deb --field "$DEB" Depends)
    needed=$(find root/usr/bin root/usr/lib -type f -exec objdump -p {} + | awk '$1 == "NEEDED" { print $2 }')
    assert_contains "$needed" libjansson
    for library in $(sort -u <<<"$needed") libpfm.so.4; do
        owner=$(dpkg-query -S "*/$(cc -print-multiarch)/$library" | sed -n '1s/:.*//p')
        assert_contains " ${depends//,/} " " $owner "
    done
    echo "Source: pretally" >control
    dpkg-checkbuilddeps -I -d "$depends" control
}

@test "the copyright file has the licence of every library, and of each part of libiberty" {
    unpack
    copyright=$(<root/usr/share/doc/pretally/copyright)
    shared=$(find root/usr/bin root/usr/lib -type f -exec objdump -p {} + |
        awk '$1 == "NEEDED" && $2 ~ /^lib/ { sub(/\.so.*/, "", $2); print $2 }')
    assert_contains "$shared" libjansson
    objects=$(nm -A -g --defined-only "$(cc -print-file-name=libiberty.a)" 2>/dev/null |
        grep -wFf <(nm -g --defined-only "$BUILD"/{pretally,hpmcount} | awk 'NF == 3 { print $3 }') |
        cut -d: -f2 | sort -u)
    assert_contains "$objects" cp-demangle.o
    for name in $shared $objects; do
        assert_contains "$copyright" "\`$name\`"
    done
}

@test "the package has the tool's version, root's files, and a config that an upgrade keeps" {
    unpack
    assert_equal "pretally $(dpkg-deb --field "$DEB" Version)" "$(root/usr/bin/pretally --version)"
    assert_equal "$(dpkg-deb --contents "$DEB" | awk '{ print $1, $2 }' | sort -u | xargs)" \
        "-rw-r--r-- root/root -rwxr-xr-x root/root drwxr-xr-x root/root"
    cmp "root$(<root/DEBIAN/conffiles)" "$ROOT/config/pretally.ini"
    cd root && md5sum --quiet --check DEBIAN/md5sums
}

@test "unpacked, the package does the main job and never looks at the checkout" {
    unpack
    echo 'int main(void) { return 0; }' >main.c
    env -i PATH="$PWD/root/usr/bin:/usr/bin:/bin" strace -f -qq -e trace=%file -o calls sh -ec '
        pretally run -q -- cc main.c
        pretally merge -o all.jsonl pretally.out
        pretally report --strict all.jsonl >table
        pretally report --format html -o page.html all.jsonl
        hpmcount -o counts ./a.out
        mkdir suite && echo "config.test_modules = []" >suite/lit.site.cfg && pretally lit suite'
    assert_contains "$(<table)" $'\ncc1 '
    assert_contains "$(<calls)" "$PWD/root/usr/lib/libpretally.so"
    run -1 grep -F -e "\"$ROOT/" -e "\"$BUILD/" calls
}

@test "uninstall takes away all that install put there, and nothing else" {
    mkdir -p prefix/bin && touch prefix/bin/other
    make_here install
    for file in bin/pretally lib/libpretally.so etc/pretally.ini share/man/man1/pretally.1 \
        share/man/man5/pretally{.ini,-records}.5 share/bash-completion/completions/pretally; do
        test -s "prefix/$file"
    done
    make_here uninstall
    assert_equal "$(find prefix ! -type d -o -name '*pretally*')" prefix/bin/other
}

@test "a config that was edited survives install and uninstall" {
    mkdir -p prefix/etc && printf '[output]\nlabel = mine\n' >prefix/etc/pretally.ini
    make_here install
    prefix/bin/pretally run -q -- true
    assert_equal "$(report_value '.rows[].key.label' --by label)" mine
    make_here uninstall
    assert_equal "$(find prefix ! -type d)" prefix/etc/pretally.ini
}
