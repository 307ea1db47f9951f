#!/usr/bin/env bats
# Which file a build's work belongs to, on real compilers.
# shellcheck source=../lib/records.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/records.bash"

setup() {
    common_setup
    mkdir lib
    echo 'int main(void) { return 0; }' >main.c
    echo 'int one;' >lib/main.c
    echo 'int two;' >'two words.c'
}

build() {
    pretally run -q -- sh -ec "$1"
}

# Each input, with those of the usual programs that worked for it.
steps() {
    report_value '.rows | map(.key | select(.input)) | group_by(.input) | map(.[0].input + ":"
        + (map(.exe | select(test("^(cc1|f951|as|ld|ar|ccache|clang|rustc)$"))) | sort | join(",")))
        | join(" ")' --by input,exe
}

@test "a compile is named after its source, and a link or an archive after its output" {
    build 'gcc -c main.c; cd lib; gcc -include ../two\ words.c -MD -MT x.c -c -o x.o ./main.c
        ar qc libx.a x.o; gcc -o../app.bin ../main.o x.o; gcc ../main.o; gcc --version >/dev/null'
    assert_equal "$(steps)" "app.bin:ld lib/a.out:ld lib/libx.a:ar lib/main.c:as,cc1 main.c:as,cc1"
    assert_equal "$(report_value "[.rows[] | $FAULTS] | add" --by input)" "$(event_total page-faults)"
    assert_equal "$(report_value '.rows | map(.key | select(.input == null).command)
        | map(select(startswith("gcc")))' --by input,command)" '["gcc --version"]'
}

@test "so are they with any ending after -x, and with the other spellings of -o" {
    cp lib/main.c table
    cp lib/main.c joined.inc
    build 'gcc -x c -c table -o t.o; gcc -xc joined.inc -c -o j.o; gcc -c main.c
        gcc main.o -oapp; gcc main.o --output=other'
    assert_equal "$(steps)" "app:ld joined.inc:as,cc1 main.c:as,cc1 other:ld table:as,cc1"
}

@test "several sources in one command each get their own compiler and assembler" {
    build 'gcc main.c lib/main.c -o app; gcc -pipe -c two\ words.c main.c'
    assert_equal "$(steps)" \
        "app:ld lib/main.c:as,cc1 main.c:as,cc1 two words.c:as,cc1 two words.c and 1 more:"
}

@test "a source is found past the cut of a long command, and in response files that are gone" {
    echo '-c -o two.o @inner.rsp' >outer.rsp
    printf '%s\n' "$(seq -f '-DA%g="x y.c"' 300)" 'two\ "words".c' >inner.rsp
    echo "two.o 'main.o' -o app" >link.rsp
    build 'gcc $(seq -f -DLONG_NAME_%g 400) -c main.c; gcc @outer.rsp; gcc @link.rsp; rm *.rsp'
    assert_equal "$(steps)" "app:ld main.c:as,cc1 two words.c:as,cc1"
    pretally merge -o all.jsonl pretally.out
    assert_equal "$(report_value '.rows' --by input all.jsonl)" "$(report_value '.rows' --by input)"
}

@test "only a build tool's response files are read, only regular ones, and not with args off" {
    echo 'secret.c' >words
    echo '@circle' >circle
    mkfifo pipe
    ln -s /bin/true gcc
    timeout 60 pretally run -q -- sh -c '/bin/true @words; ./gcc @pipe @circle @missing @lib'
    assert_lacks "$(cat pretally.out/*)" '_file"'
    PRETALLY_ARGS=off pretally run -q -o private -- ./gcc @words
    assert_lacks "$(cat private/*)" secret
    local key
    for key in input command; do
        run -2 pretally report --by $key private
        assert_contains "$output" "args = on"
    done
    run -0 pretally report --by input
    assert_contains "$output" "no compile or link was recognised"
}

@test "clang, gfortran and rustc" {
    require_program clang
    require_program gfortran
    require_program /usr/bin/rustc
    printf 'subroutine s\nend\n' >s.f90
    echo 'pub fn f() {}' >lib.rs
    build 'clang -Xclang -include -Xclang lib/main.c -c main.c; gfortran -c s.f90
        /usr/bin/rustc --crate-type lib --emit metadata lib.rs'
    assert_equal "$(steps)" "lib.rs:rustc main.c:clang s.f90:as,f951"
}

@test "behind ccache, a miss and a hit both belong to the source" {
    require_program ccache
    export CCACHE_DIR=$PWD/cache
    build 'ccache gcc -c main.c'
    assert_equal "$(steps)" "main.c:as,cc1,ccache"
    mkdir bin && ln -s "$(command -v ccache)" bin/gcc
    PATH=$PWD/bin:$PATH build 'ccache gcc -c main.c; gcc -c lib/main.c'
    assert_equal "$(steps)" "lib/main.c:as,cc1 main.c:ccache"
}

@test "a rule's shell belongs to its compile, but not what else it runs, and make to none" {
    printf 'all: a b\na:\n\tgcc -c main.c && sleep 0\nb:\n\tgcc -c lib/main.c -o b.o; gcc -c two*.c\n' >Makefile
    MAKEFLAGS='' pretally run -q -- make -s
    assert_equal "$(report_value '.rows | map(.key | select(.exe | test("^(make|sh|sleep)$")) | "\(.exe) \(.input)")
        | sort' --by exe,input)" '["make null","sh main.c","sh null","sleep null"]'
}

@test "names start where the run did, so two checkouts can be compared" {
    local side
    for side in old new; do
        mkdir -p $side/build && cp main.c $side
        (cd $side/build && pretally run -q -o ../../$side.out -- gcc -c "$PWD/../main.c")
    done
    assert_equal "$(report_value '.rows | map([.key.input, .processes.total])' --by input old.out new.out)" \
        '[["../main.c",6]]'
}

@test "--by command joins equal commands, and a process has its input or its telling words" {
    {
        process_lines 1 sleep 9 '.args = ["sleep", "a b"]' && process_lines 2 sleep 9 '.args = ["sleep", "a b"]'
        process_lines 3 cc 8 '.args = ["cc", "-O2", "-c", "x.c"]'
        process_lines 4 gen 7 '.args = ["gen"] + [range(9) | "--option=\(.)"] + ["/a" * 40 + "/api.proto"]'
        process_lines 5 echo 6 '.args = ["echo", "start" + "漢" * 90 + "end"]'
        process_lines 6 true 5 '.args = ["true"]'
    } >in.jsonl
    assert_equal "$(report_value '.rows[:2] | map([.key.command, .processes.total])' --by command in.jsonl)" \
        "[[\"sleep 'a b'\",2],[\"cc -O2 -c x.c\",1]]"
    assert_equal "$(report_value '.rows | map(.key.detail | values |= gsub("漢+"; "漢"))' --by process in.jsonl)" \
        '["a b","a b","x.c","api.proto","start漢...漢end",null]'
    assert_contains "$(pretally report --by process in.jsonl | tr -s ' ')" "103 cc x.c 8"
}

@test "the inputs of a ninja build are its log's steps, and the link, which ran alone, has all its time" {
    require_program ninja
    cat >build.ninja <<'END'
rule cc
  command = gcc @$out.rsp
  rspfile = $out.rsp
  rspfile_content = $flags $in -o $out
build a.o: cc main.c
  flags = -c
build b.o: cc lib/main.c
  flags = -c
build app: cc a.o b.o
END
    pretally run -q -- ninja -j2
    assert_equal "$(steps)" "app:ld lib/main.c:as,cc1 main.c:as,cc1"
    local logged_ms
    logged_ms=$(awk '$4 == "app" {print $2 - $1}' .ninja_log)
    assert_equal "$(report_value ".rows[] | select(.key.input == \"app\").usage
        | [.weighted_wall_ns / .wall_ns > 0.9, .wall_ns / 1e6 <= $logged_ms + 2]" --by input)" "[true,true]"
}
