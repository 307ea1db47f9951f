#!/usr/bin/env bats
# Where settings come from, and how they reach descendants.
# shellcheck source=../lib/common.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../lib/common.bash"

labels() {
    report_value '[.rows[].key.label] | sort' --by label "$@"
}

@test "a flag beats the environment, which beats the file" {
    printf '[output]\nlabel = file\n' >my.ini
    export PRETALLY_CONFIG=my.ini
    preloaded PRETALLY_DIR=a true
    preloaded PRETALLY_DIR=b PRETALLY_LABEL=variable true
    PRETALLY_LABEL=variable pretally run -q -o c -c my.ini -- sh -c '/bin/true; :'
    PRETALLY_LABEL=variable pretally run -q -o d --label flag -- sh -c '/bin/true; :'
    assert_equal "$(labels a)$(labels b)$(labels c)$(labels d)" \
        '["file"]["variable"]["variable"]["flag"]'
}

@test "a config in the working directory is not read" {
    printf '[output]\nlabel = stray\n' >pretally.ini
    preloaded true
    pretally run -q --append -- true
    assert_equal "$(labels)" '[null]'
}

@test "the config names the folder and the files" {
    printf '[output]\ndir = a/b\nfile = %%e-%%r-%%q{JOB}-%%%%.jsonl\n' >my.ini
    preloaded PRETALLY_CONFIG=my.ini JOB=x/y PMI_RANK=3 true
    assert_equal "$(ls a/b)" 'true-3-x_y-%.jsonl'
}

@test "a name that is taken gets a suffix" {
    mkdir pretally.out
    echo mine >pretally.out/same.jsonl
    preloaded PRETALLY_FILE=same.jsonl sh -c '/bin/true; /bin/true; exec true'
    assert_equal "$(cat pretally.out/same.jsonl)" mine
    assert_equal "$(report_value .processes pretally.out/same-*.jsonl)" '{"total":3,"incomplete":0}'
}

@test "run refuses a mistake by file, line and nearest word, before the command starts" {
    printf '[output]\n\nlable = x\n' >my.ini
    run -2 pretally run -c my.ini -- touch started
    assert_contains "$output" "my.ini:3: unknown key 'lable'; did you mean 'label'"
    [[ ! -e started && ! -e pretally.out ]]
}

@test "descendants write to the first folder, wherever they move" {
    mkdir elsewhere
    printf '[output]\ndir = records\nlabel = kept\n' >my.ini
    preloaded PRETALLY_CONFIG=my.ini sh -c 'cd elsewhere && sh -c "cd /; /bin/true; :"; :'
    assert_equal "$(report_value .processes.total records) $(labels records)" '3 ["kept"]'
    assert_silent ls elsewhere
}

@test "and when a parent passes on LD_PRELOAD alone" {
    mkdir elsewhere
    preloaded PRETALLY_DIR=records PRETALLY_LABEL=kept "$PYTHON" -c 'import os, subprocess
subprocess.run(["/bin/true"], cwd="elsewhere", env={"LD_PRELOAD": os.environ["LD_PRELOAD"]})'
    assert_equal "$(report_value .processes.total records) $(labels records)" '2 ["kept"]'
    assert_equal "$(record_value 'map(.run // empty) | unique | length' records)" 1
    assert_silent ls elsewhere
}

@test "a variable that a child is given anew beats what it inherits" {
    pretally run -q --label outer -- \
        sh -c 'PRETALLY_LABEL=inner sh -c "cat /dev/null; :"; PRETALLY_DIR=other /bin/true; :'
    assert_equal "$(report_value '[.rows[].key | [.exe, .label]] | sort' --by exe,label)" \
        '[["cat","inner"],["sh","inner"],["sh","outer"],["true","outer"]]'
    assert_equal "$(labels other)" '["outer"]'
}

@test "the children of a program that is left out are counted" {
    preloaded PRETALLY_EXCLUDE='s?,cat' sh -c 'cat /dev/null; /bin/true; :'
    assert_equal "$(report_value '[.rows[].key.exe]')" '["true"]'
    preloaded PRETALLY_DIR=only PRETALLY_INCLUDE='c*' sh -c 'cat /dev/null; /bin/true; :'
    assert_equal "$(report_value '[.rows[].key.exe]' --strict only)" '["cat"]'
}

@test "a child takes its parent's word for the CPU model on the same machine only" {
    handed=$(preloaded sh -c 'printenv PRETALLY_RUN; :')
    model=$(record_value '.[0].cpu_model')
    assert_contains "$handed" ";cpu=$model;"
    preloaded PRETALLY_RUN="${handed/;cpu=/;cpu=Other }" true
    assert_equal "$(record_value 'map(.cpu_model // empty) | unique[]')" "$model"
}

@test "env's exports count a shell's later commands, from any directory" {
    mkdir elsewhere
    PRETALLY_LABEL=stale sh -c 'eval "$(pretally env -o "my records" --label "$1")"
        cd elsewhere; /bin/true; :' sh "it's \$HOME"
    assert_equal "$(labels 'my records')" "[\"it's \$HOME\"]"
}

@test "env's plain lines do the same, and its Dockerfile lines are escaped" {
    mapfile -t variables < <(output_of pretally env --format plain -e page-faults)
    env -i "${variables[@]}" "$PROGRAMS/pages" 1000
    assert_between "$(event_total page-faults)" 1000 1020
    assert_contains "$(pretally env --format docker --label 'a "$b"')" 'ENV PRETALLY_LABEL="a \"\$b\""'
    run -2 pretally env --format plain --label $'two\nlines'
    assert_contains "$output" "line break"
}

@test "the commented config and the manual have every setting of the code" {
    in_code=$(grep -ho 'PRETALLY_[A-Z_]*' "$ROOT"/shim/core/config/settings.[ch] | sort -u)
    for file in config/pretally.ini docs/settings.md; do
        assert_equal "$(grep -o 'PRETALLY_[A-Z_]\+' "$ROOT/$file" | grep -v _RUN | sort -u)" \
            "$(grep -v '_$' <<<"$in_code" | grep -v _RUN)"
    done
}
