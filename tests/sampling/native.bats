#!/usr/bin/env bats
# Names and lines in executables and libraries, and records that stand without them.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

FIRST="first $(line_with "the first line" hot.c)"

# build COMPILER FLAG...: hot.c as ./hot.
build() {
    "$@" -w -D_GNU_SOURCE -pthread -o hot "$ROOT/tests/programs/hot.c"
}

# renamed SYMBOL: hot.c's first() under another name.
renamed() {
    objcopy --redefine-sym "first=$1" "$PROGRAMS/hot" hot
    sampled ./hot first=40
    hot symbol
}

@test "executables of every kind have names and lines" {
    for compiler in "cc -fPIE -pie -g" "cc -fno-pie -no-pie -gdwarf-4" "cc -gsplit-dwarf -g -gz" \
        "cc -g -Wl,--build-id=none" "cc -g -Wl,--build-id=md5,-z,noseparate-code" "clang -g"; do
        echo "$compiler"
        # shellcheck disable=SC2086
        build $compiler
        sampled ./hot first=40
        assert_equal "$(hot symbol,line)" "$FIRST"
    done
}

@test "so has a shared library, opened late or linked" {
    local expected
    expected="in_library $(line_with "the library's line" libhot.c)"
    sampled "$PROGRAMS/hot" "library=$PROGRAMS/libhot.so"
    assert_equal "$(hot symbol,line)" "$expected"
    echo 'void in_library(long); int main(void) { in_library(40); }' |
        cc -o linked -xc - -xnone "$PROGRAMS/libhot.so"
    sampled ./linked
    assert_equal "$(hot symbol,line)" "$expected"
}

@test "a file is named by its whole path, from wherever it was compiled" {
    (cd "$ROOT/tests/sampling" && cc -g -D_GNU_SOURCE -o "$OLDPWD/hot" ../programs/hot.c -pthread)
    sampled ./hot first=40
    assert_equal "$(report_value .rows[0].key.line --by line)" "$ROOT/tests/programs/${FIRST#* }"
}

@test "a debug file that is damaged or of another build is named as the cause" {
    objcopy --only-keep-debug "$PROGRAMS/hot" hot.debug
    objcopy --strip-all --add-gnu-debuglink=hot.debug "$PROGRAMS/hot" hot
    local spoil
    for spoil in "truncate -s 2000" "objcopy --only-keep-debug $PROGRAMS/pages"; do
        $spoil hot.debug
        sampled ./hot first=40
        assert_contains "$(notes_of "unknown code" --by symbol)" "debug file is damaged or of another build"
    done
}

@test "a separate debug file is found, and a merge adds the names of one that comes later" {
    objcopy --only-keep-debug "$PROGRAMS/hot" hot.debug
    objcopy --strip-all --add-gnu-debuglink=hot.debug "$PROGRAMS/hot" hot
    sampled ./hot first=40
    assert_equal "$(hot symbol,line)" "$FIRST"

    mv hot.debug away
    sampled ./hot first=40
    assert_equal "$(report_value '.rows[0].key | [.symbol, .module]' --by symbol)" '[null,"hot"]'
    mv away hot.debug
    pretally merge -o merged.jsonl pretally.out
    rm hot hot.debug
    assert_equal "$(hot symbol,line merged.jsonl)" "$FIRST"
}

@test "without debug information there are names, but no lines" {
    objcopy --strip-debug "$PROGRAMS/hot" hot
    sampled ./hot first=40
    assert_equal "$(hot symbol,line)" "first ?"
}

@test "a symbol without a size reaches to the next, unless that may have been stripped" {
    cat >label.c <<'END'
#include "hot.h"
__asm__(".text; .globl label; label: ret");
static void __attribute__((noinline)) hidden(void) { SPIN_FOR_MS(40); }
int main(void) { hidden(); }
END
    cc -O0 -fno-toplevel-reorder -rdynamic -I "$ROOT/tests/programs" -o label label.c
    strip -o stripped label
    sampled ./stripped
    assert_equal "$(hot symbol)" "?"
    strip -N hidden -N thread_time_us -o assembly label
    sampled ./assembly
    assert_equal "$(hot symbol)" label
}

@test "C++ names and both kinds of Rust name are demangled" {
    assert_equal "$(renamed _ZNK5shape4GridIdE4areaEm)" "shape::Grid<double>::area(unsigned long) const"
    assert_equal "$(renamed _ZN5shape4grid4area17h0123456789abcdefE)" "shape::grid::area"
    assert_equal "$(renamed _RNvNtCs1234_5shape4grid4area)" "shape::grid::area"
    assert_equal "$(renamed _Znot_mangled)" "_Znot_mangled"
}

@test "the stub for a function of another binary is [plt]" {
    cat >stub.c <<'END'
#include "hot.h"
#include <stdio.h>
int main(void) { SPIN_FOR_MS(20); printf("%lx", (unsigned long)puts); }
END
    cc -fno-pie -no-pie -I "$ROOT/tests/programs" -o stub stub.c
    local address
    address=$(sampled_bare ./stub)
    jq -c ".addresses[]? = \"$address\"" pretally.out/* >moved.jsonl
    assert_equal "$(hot symbol moved.jsonl)" "[plt]"
}

@test "a program with many libraries has each read once, and needs few descriptors" {
    cat >many.c <<'END'
#include <dlfcn.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) ((void (*)(long))dlsym(dlopen(argv[i], RTLD_NOW), "in_library"))(2);
}
END
    cc -o many many.c
    tee {1..80}.so <"$PROGRAMS/libhot.so" >/dev/null
    sampled_bare PRETALLY_SAMPLE_RATE=4000 ./many ./{1..80}.so ./{1..80}.so
    strace -f -o trace -e trace=openat pretally report --by symbol >expected
    assert_equal "$(grep -o '/[0-9]*\.so"' trace | sort | uniq -c | awk '{ print $1 }' | uniq)" 1
    (ulimit -n 40 && output_of pretally report --by symbol) | cmp - expected
}

@test "a report says what to do about a binary without lines or symbols" {
    sampled "$PROGRAMS/hot" first=40
    assert_silent notes_of "unknown code" --by line
    objcopy --strip-debug "$PROGRAMS/hot" hot
    sampled ./hot first=40
    assert_silent notes_of "unknown code"
    assert_contains "$(notes_of "unknown code" --by line)" "without lines; build with -g"
    strip hot
    sampled ./hot first=40
    assert_contains "$(notes_of "unknown code")" "without symbols"
}

@test "a binary that has changed since the run is not misread, with a build id or without" {
    for id in sha1 none; do
        build cc -g -Wl,--build-id=$id
        sampled_bare PRETALLY_DIR=$id ./hot first=40
        assert_equal "$(hot symbol $id)" first
        build cc -g -Wl,--build-id=$id -Dfirst=impostor
        assert_equal "$(hot symbol,line $id)" "? ?"
        assert_contains "$(notes_of "no names" $id)" "$PWD/hot has changed since the run"
    done
}

@test "two builds that ran from one path are told apart" {
    build cc -Dfirst=before
    sampled_bare ./hot first=60
    build cc -Dfirst=after
    sampled_bare ./hot first=60
    assert_equal "$(hot symbol)" "? | after"
}

@test "run and merge store the names, and the reports stay the same without the binary" {
    mkdir "odd "$'\xff'" folder" && cp "$PROGRAMS/hot" odd*/
    sampled odd*/hot first=60 second=30
    sampled_bare PRETALLY_DIR=bare odd*/hot first=60 second=30
    pretally merge -o merged.jsonl bare
    pretally merge -o - bare >piped.jsonl
    pretally report --format json --by symbol,line bare >expected
    rm -r odd*
    assert_equal "$(hot symbol)" "first | second"
    output_of pretally report --format json --by symbol,line merged.jsonl | cmp - expected
    output_of pretally report --format json --by symbol,line piped.jsonl | cmp - expected
    assert_contains "$(notes_of "no names" bare)" "is missing"
}

@test "merging again adds nothing" {
    objcopy --strip-debug "$PROGRAMS/hot" hot
    sampled_bare ./hot first=40
    pretally merge -o once.jsonl pretally.out
    pretally merge -o twice.jsonl once.jsonl pretally.out
    assert_equal "$(sort twice.jsonl)" "$(sort once.jsonl)"
}

@test "with --samples, a row has its samples beside its counts" {
    sampled "$PROGRAMS/hot" test=a first=60 test=b second=20 pages=500
    local of_test='[.rows[] | select(.key.test == "a").samples] | add'
    assert_equal "$(report_value "$of_test" --by test --samples)" \
        "$(report_value "$of_test" --by test,symbol)"
    assert_equal "$(report_value '[.rows[] | .key, .events, .usage] | tojson' --by test --samples)" \
        "$(report_value '[.rows[] | .key, .events, .usage] | tojson' --by test)"

    pretally run -q -o counted -- true
    run -2 pretally report --samples counted
    assert_contains "$output" "--samples needs samples, and these records have none"
}

@test "code that a program moves to other memory keeps its names, in its children too" {
    local expected
    expected="count_down $(line_with "the moved line" moved_code.c)"
    for how in "anonymous stay" "anonymous fork" "shared stay"; do
        echo "$how"
        # shellcheck disable=SC2086
        sampled "$PROGRAMS/moved_code" $how
        assert_equal "$(hot symbol,line)" "$expected"
        # shellcheck disable=SC2086
        sampled_bare "PRETALLY_DIR=$how" "$PROGRAMS/moved_code" $how
        assert_equal "$(hot symbol,line "$how")" "$expected"
    done
}

@test "moved code keeps its callers, and its names in a static program" {
    cc -O1 -g -D_GNU_SOURCE -static -o static "$ROOT/tests/programs/moved_code.c" -ldl 2>/dev/null
    for program in "$PROGRAMS/moved_code" ./static; do
        pretally run -q --stacks --sample=cpu-clock:u -o "${program##*/}.out" -- "$program" anonymous stay
        assert_contains "$(hot stack "${program##*/}.out")" ";main;count_down"
    done
}

@test "generated code where a library was is not taken for that library's" {
    sampled "$PROGRAMS/moved_code" reuse "$PROGRAMS/libhot.so"
    assert_equal "$(report_value .rows[0].key.module --by symbol)" "[anon]"
    sampled_bare PRETALLY_DIR=bare "$PROGRAMS/moved_code" reuse "$PROGRAMS/libhot.so"
    assert_equal "$(report_value .rows[0].key.module --by symbol bare)" "[anon]"
}
