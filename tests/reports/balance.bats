#!/usr/bin/env bats
# The balance of ranks and threads, beside other keys and without busy waiting. cluster.bats has
# that of real MPI jobs.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

# rank_lines RANK [OPTION]... [MODULE/]NAME=MS...: see sampled_records.py.
rank_lines() {
    sampled_lines --repeats 1 --seed "$1" "${@:2}" |
        jq -c --arg rank "$1" '.id = "1\($rank)" | select(.type == "start").vars.PMI_RANK = $rank'
}

# Ranks 0 and 1 wait for rank 2, which is 82% above the mean.
uneven_ranks() {
    rank_lines 0 solve=3250 libmpi.so.40/progress=6750
    rank_lines 1 solve=3250 libopen-pal.so.40/?=3000 libc.so.6/sched_yield=3750
    rank_lines 2 solve=9000 refine=1000
}

# test_lines NUMBER TEST RANK FAULTS
test_lines() {
    process_lines "$1" app "$4" ".vars = {PRETALLY_TEST: \"$2\", PMI_RANK: \"$3\"}"
}

balance_note() {
    report_value '[.notes[] | select(.kind == "balance").text][]' "$@"
}

@test "people read a clock's weight as a time, in its balance too, and scripts as nanoseconds" {
    { rank_lines 0 solve=1645 && rank_lines 1 solve=355; } >in.jsonl
    local weight time
    weight=$(report_value .total.weight --by symbol in.jsonl)
    time=$(sed -E 's/(...)000000$/,\1.00 ms/; s/^,//' <<<"$weight")
    assert_contains "$(pretally report --by symbol in.jsonl)" " $time  100.0%"
    assert_contains "$(pretally report --by exe --samples --format markdown in.jsonl)" "| $time |"
    assert_contains "$(pretally report --by symbol --format csv in.jsonl)" ",$weight,"
    assert_equal "$(pretally report --by rank,symbol in.jsonl | grep -cE '^solve .* 2( +[0-9,.]+ ms){3} ')" 1
    rank_lines 2 --event cycles solve=100 >>in.jsonl
    run -0 pretally report --by symbol in.jsonl
    [[ $output == *000,000* && $output != *" ms"* ]]
}

@test "each test has the balance of the ranks that ran it, the most to gain first" {
    {
        test_lines 1 even 0 500 && test_lines 2 even 1 500 && test_lines 3 even 2 500
        test_lines 4 uneven 0 100 && test_lines 5 uneven 1 300 && test_lines 6 serial 0 700
    } >in.jsonl
    assert_equal "$(report_value '.balances | map(.key |= .test | map_values(numbers += 0))[0]' \
        --by test,rank in.jsonl)" \
        '{"key":"uneven","across":"rank","measure":"page-faults","minimum":100,"mean":200,"maximum":300,"imbalance":0.5,"members":2,"busiest":{"rank":1}}'
    assert_equal "$(report_value '[.balance, .balances[].key.test]' --by rank,test in.jsonl)" \
        '[null,"uneven","even"]'
    assert_equal "$(pretally report --by test,rank in.jsonl | sed -n '/^Balance/,/^total/p' | tr -s ' ')" \
        'Balance of page-faults across ranks

test ranks minimum mean maximum imbalance busiest
uneven 2 100 200 300 50.0% 1
even 3 500 500 500 0.0% 0
total 3 500 867 1,300 50.0% 0'
    assert_contains "$(pretally report --format markdown --by test,rank in.jsonl)" \
        '| uneven | 2 | 100 | 200 | 300 | 50.0% | 1 |'
}

@test "by host and rank, each host has the balance of its own ranks" {
    for rank in 0 1 2 3; do
        process_lines "1$rank" app $((100 * (rank + 1))) ".vars.PMI_RANK = \"$rank\" | .host = \"h$((rank / 2))\""
    done >in.jsonl
    assert_equal "$(report_value '.balances | map([.key.host, .members, .minimum, .maximum]) | sort' \
        --by host,rank in.jsonl)" '[["h0",2,100,200],["h1",2,300,400]]'
}

@test "a rank that never ran a function has zero there" {
    uneven_ranks >in.jsonl
    assert_equal "$(report_value '.balances[] | select(.key.symbol == "refine")
        | [.members, .minimum, (.imbalance * 100 | round), .busiest.rank]' --by rank,symbol in.jsonl)" \
        '[3,0,200,2]'
}

@test "samples give the balance without waiting, which the counts hide" {
    uneven_ranks >in.jsonl
    assert_between "$(report_value '.balance.cpu_ns.imbalance * 100 | round' --by rank in.jsonl)" 0 2
    for keys in rank rank,symbol exe,rank; do
        assert_between "$(report_value '.balance_without_waiting.imbalance * 100 | round' --by $keys in.jsonl)" 79 85
    done
    assert_equal "$(report_value '.balance_without_waiting | [.busiest.rank, (.waiting_share * 20 | round)]' \
        --by rank in.jsonl)" '[2,9]'
    assert_between "$(report_value '.balances[0].without_waiting.imbalance * 100 | round' --by exe,rank in.jsonl)" 79 85
    assert_contains "$(pretally report --by rank in.jsonl)" "of the samples, the imbalance of the ranks is 8"
    assert_equal "$(report_value '.rows | map(.key.waiting)' --by waiting in.jsonl)" '[null,"MPI","polling"]'
}

@test "a warning takes its place without samples, with a rank that has none, or with two events" {
    { test_lines 1 a 0 1 && test_lines 2 a 1 1; } >counted
    assert_contains "$(balance_note --by rank counted)" "often spin, which counts as work and hides their imbalance; record with --sample"
    { uneven_ranks && test_lines 4 a 3 1; } >partly
    assert_contains "$(balance_note --by rank partly)" "each of them needs samples"
    { uneven_ranks && rank_lines 3 --event cycles solve=100; } >mixed
    assert_contains "$(balance_note --by rank mixed)" "sample one event everywhere"
    for records in counted partly mixed; do
        assert_equal "$(report_value .balance_without_waiting --by rank $records)" null
    done
}

@test "ranks that never wait in a runtime get no note, nor does a single rank" {
    { rank_lines 0 solve=100 libc.so.6/poll=50 && rank_lines 1 solve=200; } >in.jsonl
    assert_silent balance_note --by rank in.jsonl
    test_lines 1 a 0 1 >in.jsonl
    assert_silent balance_note --by rank in.jsonl
}

@test "lost samples are told with the balance, and are no gap of the counts" {
    { uneven_ranks && rank_lines 3 --lost 5 solve=100; } >in.jsonl
    assert_contains "$(balance_note --by rank in.jsonl)" "some samples are missing"
    assert_equal "$(report_value '[.notes[] | select(.gap)]' --by rank --strict in.jsonl)" '[]'
}

@test "OpenMP threads have a balance without their spinning, and without the shell around them" {
    depends_on_noise
    # shellcheck disable=SC2016
    OMP_WAIT_POLICY=active pretally run -q --split thread --sample=cpu-clock:u -- \
        sh -c 'env "$0" libgomp.so.1 50 500; :' "$PROGRAMS/uneven_job"
    assert_equal "$(report_value '[.balance_without_waiting.members, (.balance | length > 0)]' --by thread)" '[2,true]'
    assert_between "$(report_value '.balance_without_waiting.imbalance * 100 | round' --by thread)" 72 88
}
