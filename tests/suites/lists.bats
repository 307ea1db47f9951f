#!/usr/bin/env bats
# CTest and Meson name no test, so their lists are stored with the records.
# shellcheck disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/suites.bash"

# configure_cmake [LINE]...
configure_cmake() {
    write_script large.sh '$PAGES 10000; $PAGES 10000'
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(demo NONE)' 'enable_testing()' \
        "add_test(NAME small COMMAND $PAGES 10000)" \
        'add_test(NAME "large one" COMMAND ${CMAKE_SOURCE_DIR}/large.sh)' "$@" >CMakeLists.txt
    cmake -B build
}

configure_meson() {
    write_script large.sh '$PAGES 10000; $PAGES 10000; echo "<testsuites/>" >"${1#*xml:}"'
    printf '%s\n' "project('demo')" "test('small', find_program('$PAGES'), args: ['10000'])" \
        "test('large', find_program('large.sh'), env: ['TOKEN=private'], protocol: 'gtest')" \
        >meson.build
    meson setup build
}

@test "CTest: in parallel; a test's child with another test's command stays its own" {
    configure_cmake
    counted -- ctest -j2 --test-dir build
    assert_tests "large one=2, small=1"
    assert_contains "$(<build/Testing/Temporary/LastTest.log)" "large one"
}

@test "CTest: a test keeps its name when the filter leaves out its own command" {
    configure_cmake
    counted --include pages -- ctest --test-dir build
    assert_tests "large one=2, small=1"
    counted --exclude large.sh -- ctest --test-dir build
    assert_tests "large one=2, small=1"
    counted --include pages -- sh -c 'ctest --test-dir build -R "absent|large" | cat'
    assert_tests "large one=2"
}

@test "one test is still a test when the filter leaves its runner out" {
    configure_cmake
    counted -o base --exclude ctest -- ctest --test-dir build -R small
    counted -o new --exclude ctest -- ctest --test-dir build
    run -0 pretally compare -e page-faults base new
    assert_contains "${lines[0]}" "Passed: 1 same, 1 new"
}

@test "long commands that were left out do not push out the one that names the test" {
    write_script long.sh 'env A=1 env B=1 env "LONG=$(printf %03500d 0)" $PAGES 10000'
    configure_cmake 'add_test(NAME long COMMAND ${CMAKE_SOURCE_DIR}/long.sh)'
    counted --include pages -- ctest --test-dir build -R long
    assert_tests "long=1"
}

@test "a test that was left out is known by its own folder, and only below its runner" {
    mkdir x y
    write_script moves.sh 'cd ../y && $PAGES 10000'
    configure_cmake 'foreach(name x y)' 'add_test(NAME ${name} COMMAND ${CMAKE_SOURCE_DIR}/moves.sh
        WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/${name})' 'endforeach()'
    counted --include pages -- sh -c '$PAGES 10000; ctest --test-dir build -R "^[xy]$"'
    assert_tests "x=1, y=1"
}

@test "with args = off, no record has the arguments of a program that was left out" {
    counted --exclude env -- env SECRET=1 true
    assert_contains "$(cat pretally.out/true.*)" SECRET
    counted -o private --exclude env -- env SECRET=1 PRETALLY_ARGS=off true
    assert_contains "$(cat private/true.*)" '"exe":"true"'
    assert_lacks "$(cat private/true.*)" SECRET
}

@test "a command at the limit of its length still starts from a program that was left out" {
    counted --exclude env,xargs -- sh -c 'ulimit -s 512; seq -f %0200g 2000 | xargs env true'
    assert_between "$(report_value '.rows[] | select(.key.exe == "true").processes.total')" 3 9
}

@test "CTest: below make, and the names survive merging and the build's removal" {
    configure_cmake
    counted -- make -C build test
    pretally merge -o all.jsonl pretally.out
    rm -r build pretally.out
    assert_tests "large one=2, small=1" all.jsonl
}

@test "CTest: with a preset, also one that picks among several configurations" {
    configure_cmake
    cmake -B out/multi -G 'Ninja Multi-Config'
    echo '{"version": 3, "configurePresets": [{"name": "c", "binaryDir": "build"},
            {"name": "m", "binaryDir": "out/multi"}],
        "testPresets": [{"name": "one", "configurePreset": "c"},
            {"name": "multi", "configurePreset": "m", "configuration": "Release"}]}' >CMakePresets.json
    local preset
    for preset in one multi; do
        counted -- ctest --preset $preset
        assert_tests "large one=2, small=1"
    done
}

@test "CTest: a preset's configuration, in a build that has only one" {
    configure_cmake "add_test(NAME tuned CONFIGURATIONS Release COMMAND $PAGES 30000)"
    cmake -B build -DCMAKE_BUILD_TYPE=Release
    echo '{"version": 3, "configurePresets": [{"name": "c", "binaryDir": "build"}], "testPresets":
        [{"name": "one", "configurePreset": "c", "configuration": "Release"}]}' >CMakePresets.json
    counted -- ctest --preset one
    assert_tests "large one=2, small=1, tuned=3"
}

@test "CTest: left out by the filter" {
    configure_cmake
    PRETALLY_EXCLUDE=ctest counted -- ctest --test-dir build
    assert_tests "large one=2, small=1"
}

@test "CTest: tests with one command share a name" {
    configure_cmake "add_test(NAME twin COMMAND $PAGES 10000)"
    counted -- ctest --test-dir build
    assert_tests "large one=2, small | twin=2"
}

@test "CTest: one command in two folders is two tests, also through a link" {
    mkdir real
    ln -s real link
    configure_cmake "add_test(NAME twin COMMAND $PAGES 10000 WORKING_DIRECTORY \"$PWD/link\")"
    counted -- ctest --test-dir build
    assert_tests "large one=2, small=1, twin=1"
}

@test "CTest: PRETALLY_TEST among a test's properties beats the list" {
    configure_cmake "add_test(NAME twin COMMAND $PAGES 10000)" \
        'set_tests_properties(twin PROPERTIES ENVIRONMENT PRETALLY_TEST=twin)'
    counted -- ctest --test-dir build
    assert_tests "large one=2, small | twin=1, twin=1"
}

@test "CTest: the outer runner names the work, or on request the inner one" {
    configure_cmake 'add_test(NAME nested COMMAND prove ${CMAKE_SOURCE_DIR}/a.t)'
    echo 'use v5.10; system $ENV{PAGES}, 10000; say for qw(1..1 ok)' >a.t
    counted -- ctest --test-dir build -R nested
    assert_tests "nested=1"
    KEY=test=inner assert_tests "a.t=1, nested=0"
}

@test "CTest: after LD_PRELOAD alone, the report names the remedy, and it works" {
    configure_cmake
    preloaded ctest --test-dir build
    run -1 pretally report --strict --by test
    assert_contains "$output" "pretally tests DIR"
    pretally tests
    pretally tests pretally.out
    assert_tests "large one=2, small=1"
}

@test "Meson: in parallel, with either protocol, and its log's environment is not stored" {
    configure_meson
    counted -- meson test -C build --num-processes 2
    assert_tests "large=2, small=1"
    run -1 grep -r private pretally.out
}

@test "Meson: after LD_PRELOAD alone, with the build folder named" {
    configure_meson
    preloaded ninja -C build test
    mv build moved
    run -2 pretally tests pretally.out
    assert_contains "$output" "--build"
    pretally tests --build moved pretally.out
    assert_tests "large=2, small=1"
}

@test "without the arguments, no list is stored and the report says why" {
    configure_cmake
    PRETALLY_ARGS=off counted -- ctest --test-dir build
    run -1 grep -r '"large one"' pretally.out
    assert_contains "$(pretally report --by test 2>&1)" "args = on"
}

@test "tests: bad input is refused with the remedy" {
    counted -- true
    run -2 pretally tests pretally.out
    assert_contains "$output" "neither ctest nor meson"
    run -2 pretally tests --build . pretally.out
    assert_contains "$output" "name the build folder"
    run -2 pretally tests pretally.out/true.*
    assert_contains "$output" "is a file"
}
