#!/usr/bin/env bats
# Lines and inlined calls, from DWARF in the forms that toolchains write.
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

SOURCE=$BATS_TEST_DIRNAME/clients/inlined.c

line_of() {
    echo "inlined.c:$(grep -nF "$1" "$SOURCE" | cut -d: -f1)"
}

INNER=$(line_of "the inner line")
OUTER="$(line_of "the first call") | $(line_of "the second call")"

# chain SYMBOL: the longest chain of inlined calls that is stored for it, outermost first. A rare
# sample falls where the loop reads its clock.
chain() {
    # shellcheck disable=SC2016
    record_value '[.[] | select(.type == "names") | .strings as $strings | .places[] |
        select(.symbol == "'"$1"'" and .inlined) | .inlined as $calls |
        [range(0; $calls | length; 3) | $strings[$calls[.]]] - ["thread_time_us"]] |
        max_by(length) | join(" > ")'
}

assert_whole() {
    sampled ./inlined
    assert_equal "$(hot symbol,line)" "main $INNER"
    assert_equal "$(hot line=outer)" "$OUTER"
    assert_equal "$(chain main)" "middle > inner"
}

@test "lines and inlined calls are read from each kind of DWARF" {
    for compiler in "cc -g" "cc -gdwarf-3" "cc -g -gdwarf64" "cc -g -gsplit-dwarf" "cc -g1" \
        "cc -gdwarf-4 -gsplit-dwarf" "cc -g -gz=zlib" "cc -g -gz=zlib-gnu" "cc -g -flto" \
        "clang -g" "clang -gdwarf-4" "clang -g -gsplit-dwarf" "clang -gline-tables-only"; do
        echo "$compiler"
        $compiler -O1 -c "$SOURCE"
        $compiler -O1 -o inlined inlined.o
        assert_whole
    done
}

@test "they are read from a debug file that dwz has shared with another" {
    cc -O1 -g -o inlined "$SOURCE"
    cp inlined twin
    dwz -m "$PWD/common.debug" inlined twin
    objcopy --only-keep-debug --compress-debug-sections inlined inlined.debug
    objcopy --strip-all --add-gnu-debuglink=inlined.debug inlined
    assert_whole
}

@test "a function that the symbol table has lost is named by DWARF, or by MiniDebugInfo" {
    cc -O1 -g -o whole "$SOURCE"
    objcopy --strip-symbol=main whole inlined
    sampled_bare ./inlined
    assert_equal "$(hot symbol)" main
    objcopy --only-keep-debug whole mini
    objcopy --strip-debug mini
    xz mini
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz whole inlined
    sampled ./inlined
    assert_equal "$(hot symbol,line)" "main ?"
}

@test "inlined C++ has its whole name, also where gcc gives it no mangled one" {
    cat >sum.cc <<'END'
#include "hot.h"
#define INLINED __attribute__((always_inline))
namespace shape { inline INLINED void area(int ms) { SPIN_FOR_MS(ms); } }
namespace { struct Grid { INLINED void fill() { shape::area(30); } }; }
int main() { [] () INLINED { Grid().fill(); }(); }
END
    g++ -O1 -g -I "$ROOT/tests/programs" -o sum sum.cc
    sampled ./sum
    assert_equal "$(chain main)" \
        "main::{unnamed type}::operator() > (anonymous namespace)::Grid::fill > shape::area(int)"
    assert_equal "$(hot line=outer)" sum.cc:5
}

@test "where nothing is inlined, the outer line is the line; other values are refused" {
    sampled "$PROGRAMS/hot" first=30
    assert_equal "$(hot line=outer)" "$(line_with "the first line" hot.c)"
    run -2 pretally report --by line=inner
    assert_contains "$output" "takes only the value 'outer'"
}

@test "names that were stored without inlined calls give no outer line, until a merge adds them" {
    cc -O1 -g -o inlined "$SOURCE"
    sampled ./inlined
    jq -c 'del(.strings, .places[]?.inlined)' pretally.out/* >old.jsonl
    assert_equal "$(hot line old.jsonl)" "$INNER"
    assert_equal "$(hot line=outer old.jsonl)" "?"
    assert_contains "$(notes_of "unknown code" --by line=outer old.jsonl)" "without its inlined calls"
    pretally merge -o new.jsonl old.jsonl
    rm inlined
    assert_equal "$(hot line=outer new.jsonl)" "$OUTER"
}

@test "without its .dwo file, a unit has lines, and the report says why it has no outer ones" {
    cc -O1 -g -gsplit-dwarf -o inlined "$SOURCE"
    rm ./*.dwo
    sampled ./inlined
    assert_equal "$(hot line)" "$INNER"
    assert_equal "$(hot line=outer)" "?"
    assert_contains "$(notes_of "unknown code" --by line=outer)" ".dwo files that are missing"
}

@test "debug data that our libraries cannot read is not taken for a build without -g" {
    cc -O1 -g -o whole "$SOURCE"
    for section in info line; do
        printf '\20\0\0\0\143\0%14s' "" >later
        objcopy --update-section .debug_$section=later whole inlined
        sampled ./inlined
        assert_contains "$(notes_of "unknown code" --by line)" "debug data libdw cannot read"
    done
}

@test "debug data that is compressed with zstd is read, or the report says what it takes" {
    cc -O1 -g -o whole "$SOURCE"
    objcopy --compress-debug-sections=zstd whole inside || skip "objcopy cannot write zstd"
    objcopy --only-keep-debug --compress-debug-sections=zstd whole zstd.debug
    objcopy --strip-all --add-gnu-debuglink=zstd.debug whole beside
    for binary in inside beside; do
        sampled ./$binary
        if pkg-config --atleast-version 0.189 libelf; then
            assert_equal "$(hot line)" "$INNER"
        else
            assert_contains "$(notes_of "unknown code" --by line)" "compressed with zstd"
        fi
    done
}

@test "the lines of a function that the linker dropped are given to no sample" {
    {
        echo '#include "hot.h"'
        echo 'int main(void) { SPIN_FOR_MS(30); }'
        echo 'void never_called(volatile int *p) {'
        printf '*p;\n%.0s' {1..4000}
        echo '}'
    } >dense.c
    for compiler in "cc -g" "cc -gdwarf-4 -gz" "clang -g"; do
        $compiler -w -O1 -fPIE -ffunction-sections -I "$ROOT/tests/programs" -c dense.c
        for linker in bfd gold lld; do
            echo "$compiler $linker"
            $compiler -pie -fuse-ld=$linker -Wl,--gc-sections -o dense dense.o
            sampled ./dense
            assert_equal "$(hot line)" dense.c:2
        done
    done
}

@test "debuginfod is asked for debug files and for binaries that are gone, if its address is set" {
    local id=0123456789abcdef
    cc -O1 -g -Wl,--build-id=0x$id -o whole "$SOURCE"
    mkdir -p served/buildid/$id
    objcopy --only-keep-debug whole served/buildid/$id/debuginfo
    strip -o inlined whole
    cp inlined served/buildid/$id/executable
    sampled_bare ./inlined
    timeout 60 python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >log 2>&1 3>&- &
    local server=$! url
    while kill -0 $server && ! url=$(grep -o 'http://127.0.0.1:[0-9]*' log); do sleep 0.05; done
    export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
    local unasked asked gone
    unasked=$(hot symbol,line)
    asked=$(DEBUGINFOD_URLS=$url hot symbol,line)
    rm inlined
    gone=$(DEBUGINFOD_URLS=$url hot symbol,line)
    kill $server
    assert_equal "$unasked" "? ?"
    assert_equal "$asked" "main $INNER"
    assert_equal "$gone" "main $INNER"
}
