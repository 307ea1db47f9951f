#!/usr/bin/env bats
# Real runners, each with a small and a large test.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

write_pytest_suite() {
    cat >test_a.py <<'END'
import mmap, os, subprocess, pytest

def touch(count):
    with mmap.mmap(-1, count * mmap.PAGESIZE) as memory:
        memory[::mmap.PAGESIZE] = bytes(count)

@pytest.fixture
def costly():
    touch(10000)
    yield
    touch(10000)

def test_fixture(costly):
    pass

def test_child():
    subprocess.run([os.environ["PAGES"], "10000"], check=True)

@pytest.mark.parametrize("word", ["a (call)"])
def test_inside(word):
    touch(10000)
END
    PYTEST_TESTS="test_a.py::test_child=1, test_a.py::test_fixture=2, test_a.py::test_inside[a (call)]=1"
    export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
}

@test "pytest: one process is divided, with fixtures and children" {
    write_pytest_suite
    counted -- "$PYTHON" -m pytest
    assert_tests "$PYTEST_TESTS"
    assert_contains "$(pretally report --by test)" "(harness)"
}

@test "pytest: the workers of a forkserver stay in the test that started it, and a note says so" {
    cat >test_a.py <<'END'
import multiprocessing, os

def work():
    process = multiprocessing.get_context(os.environ["METHOD"]).Process(target=print)
    process.start()
    process.join()

def test_first(): work()
def test_second(): work()
END
    local notes='.notes[] | select(.kind == "test").text'
    METHOD=forkserver counted -- "$PYTHON" -m pytest
    [[ $(report_value "$notes" --by test) == "1 of the processes started after "*"test_a.py::test_first" ]]
    METHOD=spawn counted -- "$PYTHON" -m pytest
    assert_silent report_value "$notes" --by test
}

@test "pytest: xdist's workers" {
    write_pytest_suite
    counted -- "$PYTHON" -m pytest -p xdist.plugin -n 2
    assert_tests "$PYTEST_TESTS"
}

@test "pytest: a test that clears its environment stays itself, and so does its fork" {
    write_pytest_suite
    cat >>test_a.py <<'END'

def test_wiped():
    from unittest import mock
    with mock.patch.dict(os.environ, clear=True):
        touch(10000)
        if os.fork() == 0:
            touch(10000)
            os._exit(0)
        os.wait()
END
    echo 'def pytest_unconfigure(): import test_a; test_a.touch(10000)' >conftest.py
    counted -- "$PYTHON" -m pytest -k wiped
    assert_tests "test_a.py::test_wiped=2"
}

@test "bats: descriptions, and as much of the path as tells files apart" {
    mkdir one two
    printf '@%s\n' 'test "adds 2-2, é_x" { "$PAGES" 10000; }' >one/a.bats
    printf '@%s\n' 'test "x_y-z" { run "$PAGES" 20000; }' | tee two/a.bats >two/b.bats
    local -a outer=("${!BATS_@}")
    counted -- env "${outer[@]/#/--unset=}" PATH=/usr/bin:/bin bats one two 3>&-
    assert_tests "b.bats::x_y-z=2, one/a.bats::adds 2-2, é_x=1, two/a.bats::x_y-z=2"
}

write_lit_suite() {
    mkdir -p suite/sub
    cat >suite/lit.cfg <<END
import lit.formats
config.name = "demo"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest(execute_external=$1)
END
    echo "RUN: $PAGES 10000" >suite/small.test
    printf 'RUN: %s 10000\n' "$PAGES" "$PAGES" >suite/sub/large.test
}

@test "lit: a new one, in parallel, though it drops our variables" {
    use_lit new
    write_lit_suite False
    counted -- "${LIT[@]}" -j2 suite
    assert_tests "demo :: small.test=1, demo :: sub/large.test=2"
}

@test "lit: an old one, by its scripts" {
    use_lit old
    write_lit_suite True
    counted -- "${LIT[@]}" -j2 suite
    assert_tests "large.test=2, small.test=1"
}

@test "a file has one name in every checkout, and in both sides of a comparison" {
    local suite='for file; do BATS_TEST_FILENAME=$file BATS_TEST_NAME=test_x $PAGES 10000; done'
    counted -o base -- sh -c "$suite" - /old/sub/a.bats /old/b.bats
    counted -o new -- sh -c "$suite" - /new/sub/a.bats /new/b.bats /new/a.bats
    assert_tests "a.bats::x=1, b.bats::x=1" base
    assert_tests "a.bats::x=1, b.bats::x=1, sub/a.bats::x=1" new
    run -0 pretally compare --format json base new
    assert_equal "$(jq -c '[.changes[] | select(.verdict == "new").key.test]' <<<"$output")" \
        '["a.bats::x"]'
}

@test "Automake: make -j check, also with one name in two folders" {
    printf '%s\n' 'AC_INIT([demo], [1])' 'AM_INIT_AUTOMAKE([foreign])' \
        'AC_CONFIG_FILES([Makefile lib/Makefile])' AC_OUTPUT >configure.ac
    printf '%s\n' 'SUBDIRS = lib' 'TESTS = small.sh sub/large.sh' >Makefile.am
    write_script small.sh '$PAGES 10000'
    write_script lib/small.sh 'cd /; $PAGES 10000'
    echo 'TESTS = small.sh' >lib/Makefile.am
    write_script sub/large.sh '$PAGES 10000 & $PAGES 10000; wait'
    aclocal && automake --add-missing && autoconf && ./configure
    counted -- make -j2 check
    assert_tests "lib/small.sh=1, small.sh=1, sub/large.sh=2"
    counted --include pages -- make -j2 check
    assert_tests "lib/small.sh=1, small.sh=1, sub/large.sh=2"
}

@test "prove: in parallel" {
    mkdir t
    echo 'use v5.10; system $ENV{PAGES}, 10000; say for qw(1..1 ok)' >t/small.t
    echo 'use v5.10; system $ENV{PAGES}, 20000; say for qw(1..1 ok)' >t/large.t
    counted -- prove -j2 t/small.t ./t/large.t
    assert_tests "t/large.t=2, t/small.t=1"
    counted --include pages -- prove -j2 t/small.t ./t/large.t
    assert_tests "t/large.t=2, t/small.t=1"
}

@test "an outer runner that the filter leaves out still names the work" {
    write_script t/a.sh '$PAGES 10000; echo 1..1; echo ok'
    counted --include pages -- sh -c 'PYTEST_CURRENT_TEST="outer (call)" prove --ext .sh --exec sh t'
    assert_tests "outer=1"
    KEY=test=inner assert_tests "t/a.sh=1"
}

@test "prove: tests in any language, with arguments or by an absolute path" {
    write_script t/a.sh '$PAGES 10000; echo 1..1; echo ok'
    counted -- prove --ext .sh --exec 'sh -e' t :: --quick yes
    assert_tests "t/a.sh=1"
    counted -- prove "$PWD/t/a.sh"
    assert_tests "a.sh=1"
}

@test "GoogleTest: a filter names the run; listing is no test, nor is a death test's child" {
    c++ -x c++ -o demo - -lgtest_main -lgtest <<'END'
#include <gtest/gtest.h>
TEST(Demo, Small) { ASSERT_EQ(system("$PAGES 10000"), 0); }
TEST(Demo, Large) { ASSERT_EQ(system("$PAGES 20000"), 0); }
TEST(Demo, Dies) { EXPECT_EXIT(exit(1), testing::ExitedWithCode(1), ""); }
END
    counted -- sh -c './demo --gtest_list_tests --gtest_filter=Demo.* &&
        ./demo --gtest_filter=Demo.Small && ./demo --gtest_filter=Demo.Large'
    assert_tests "Demo.Large=2, Demo.Small=1"
    counted -- ./demo --gtest_filter='Demo.*' --gtest_death_test_style=threadsafe
    assert_tests "Demo.*=3"
}

@test "cargo-nextest's variables" {
    counted -- sh -c 'export NEXTEST_BINARY_ID=demo::unit
        NEXTEST_TEST_NAME=tests::small env $PAGES 10000; NEXTEST_TEST_NAME=tests::large $PAGES 20000'
    assert_tests "demo::unit tests::large=2, demo::unit tests::small=1"
}

@test "Bazel's variables: the records go where it keeps them, unless a folder is named" {
    preloaded TEST_TARGET=//demo:small TEST_UNDECLARED_OUTPUTS_DIR="$PWD/kept" "$PAGES" 10000
    assert_tests "//demo:small=1" kept/pretally.out
    preloaded TEST_TARGET=//demo:large TEST_UNDECLARED_OUTPUTS_DIR="$PWD/kept" PRETALLY_DIR=mine \
        "$PAGES" 20000
    assert_tests "//demo:large=2" mine
}
