#!/usr/bin/env bats
# Ranks, hosts and shared folders. The launchers are real, and stay on this machine.
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

setup() {
    common_setup
    unset "${!SLURM_@}" "${!PMI@}" "${!OMPI_@}"
    export HWLOC_COMPONENTS=-gl,-opencl TMPDIR=$PWD
}

use_open_mpi() {
    require_program mpirun.openmpi
    export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
    LAUNCH=(mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -n 3)
    JOB=("$PROGRAMS/mpi_job" libmpi.so.40)
}

use_mpich() {
    require_program mpirun.mpich
    export UCX_TLS=self,sm
    LAUNCH=(mpirun.mpich -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -n 3)
    JOB=("$PROGRAMS/mpi_job" libmpich.so.12)
}

# The job has printed MPI's own idea of each rank to ./said.
assert_ranks() {
    assert_equal "$(report_value '.rows | map(select(.key.exe == "mpi_job").key | [.rank, .pid])' \
        --by rank,process)" "$(jq -cs sort said)"
    assert_equal "$(report_value "[.rows[] | select(.key.rank) | $FAULTS]
        | min as \$least | map((. - \$least) / 5000 | round)" --by rank)" '[0,1,2]'
    pretally report --strict >/dev/null
}

on_host() {
    # shellcheck disable=SC2016
    unshare --map-root-user --uts --pid --fork sh -c 'hostname "$0" && exec "$@"' "$@"
}

@test "under Open MPI the ranks are MPI's own, and %r names the files" {
    use_open_mpi
    "${LAUNCH[@]}" env LD_PRELOAD="$SHIM" PRETALLY_FILE=rank%r.jsonl "${JOB[@]}" >said </dev/null
    assert_ranks
    assert_equal "$(cd pretally.out && echo *)" "rank0.jsonl rank1.jsonl rank2.jsonl"
    assert_equal "$(jq -c 'select(.pid) | [2, .pid]' pretally.out/rank2.jsonl)" "$(grep '^.2,' said)"
}

@test "under MPICH the ranks are MPI's own, and %r names the files" {
    use_mpich
    "${LAUNCH[@]}" env LD_PRELOAD="$SHIM" PRETALLY_FILE=rank%r.jsonl "${JOB[@]}" >said </dev/null
    assert_ranks
    assert_equal "$(cd pretally.out && echo *)" "rank0.jsonl rank1.jsonl rank2.jsonl"
}

@test "around Open MPI's launcher, run counts it too, and apart from the balance" {
    use_open_mpi
    pretally run -q -- "${LAUNCH[@]}" "${JOB[@]}" >said </dev/null
    assert_ranks
    assert_equal "$(report_value '[.rows[].key.rank]' --by rank)" '[0,1,2,null]'
    assert_equal "$(report_value "(.balance | .[\"page-faults\"] // .[\"page-faults:u\"]).minimum
        == (.rows[0] | $FAULTS)" --by rank)" true
}

@test "around MPICH's launcher, run counts it too" {
    use_mpich
    pretally run -q -- "${LAUNCH[@]}" "${JOB[@]}" >said </dev/null
    assert_ranks
}

# Rank 2 works 82% longer than the mean. Starting up is work too, and the same for all.
assert_uneven_job() {
    pretally run -q --sample=cpu-clock:u -- "${LAUNCH[@]}" "$PROGRAMS/uneven_job" "${JOB[1]}" 130 130 400 </dev/null
    assert_between "$(report_value '.balances[] | select(.key.symbol == "solve").imbalance * 100 | round' \
        --by rank,symbol)" 72 92
    assert_between "$(report_value '.balance_without_waiting.imbalance * 100 | round' --by rank)" 60 92
}

@test "under Open MPI, samples show the imbalance that waiting hides" {
    use_open_mpi
    assert_uneven_job
}

@test "under MPICH, samples show the imbalance that waiting hides" {
    use_mpich
    assert_uneven_job
}

@test "each rank can be a run of its own, in one folder" {
    use_mpich
    "${LAUNCH[@]}" pretally run -q --append -- "${JOB[@]}" >said </dev/null
    assert_ranks
    assert_equal "$(report_value '[.repeats, .processes.total]')" '[1,3]'
}

@test "Slurm's number is the rank, unless an MPI launcher within the job gives another" {
    export PRETALLY_FILE=rank%r.jsonl
    preloaded SLURM_PROCID=7 /bin/true
    preloaded SLURM_PROCID=0 OMPI_COMM_WORLD_RANK=12 /bin/true
    preloaded SLURM_PROCID=0 PMI_RANK=100 /bin/true
    assert_equal "$(report_value '[.rows[].key.rank]' --by rank)" '[7,12,100]'
    assert_equal "$(cd pretally.out && echo *)" "rank100.jsonl rank12.jsonl rank7.jsonl"
}

@test "ranks and hosts have a minimum, mean, maximum and imbalance, even under --top" {
    {
        process_lines 1 app 100 '.vars.PMI_RANK = "0"' && process_lines 2 app 200 '.vars.PMI_RANK = "1"'
        process_lines 3 app 900 '.vars.PMI_RANK = "2" | .host = "beta"' && process_lines 4 mpirun 0
    } >in.jsonl
    assert_equal "$(report_value '.balance["page-faults"] | map_values(. + 0)' --by rank --top 1 in.jsonl)" \
        '{"minimum":100,"mean":400,"maximum":900,"imbalance":1.25}'
    assert_equal "$(pretally report --by host in.jsonl | awk '/^(mini|mean|maxi|imba)/ { print $1, $3 }' |
        xargs)" "minimum 300 mean 600 maximum 900 imbalance 50.0%"
}

@test "hosts with equal pids share a folder and a file name, and merge in two steps" {
    on_host probe true || skip "namespaces cannot be made here"
    hosts=()
    for host in node{1..4}; do
        on_host "$host" env LD_PRELOAD="$SHIM" PRETALLY_FILE=%p.jsonl \
            bash -c 'for i in {1..20}; do /bin/true & done; wait' &
        hosts+=($!)
    done
    for job in "${hosts[@]}"; do wait "$job"; done
    assert_equal "$(record_value 'map(select(.type == "start").pid) | unique | length')" 21
    assert_equal "$(report_value '.rows | map([.key.host, .processes[]]) | sort' --by host --strict)" \
        '[["node1",21,0],["node2",21,0],["node3",21,0],["node4",21,0]]'

    for host in node{1..4}; do
        grep -lZ "\"host\":\"$host\"" pretally.out/* | xargs -0 pretally merge -o "$host.jsonl"
    done
    pretally merge -o job.jsonl node?.jsonl node1.jsonl
    assert_equal "$(report_value . --by host,process job.jsonl)" "$(report_value . --by host,process)"
}

@test "the shim takes no lock on a file" {
    strace -f -qq -o calls -e trace=flock,fcntl,openat -E LD_PRELOAD="$SHIM" sh -c '/bin/true; /bin/true'
    assert_contains "$(<calls)" O_EXCL
    run -1 grep -E 'flock|SETLK' calls
}

@test "the DuckDB query of the manual gives the sums of the report" {
    command -v duckdb micromamba >/dev/null || skip "there is no DuckDB, nor micromamba to install it"
    require_program duckdb
    pretally run -q -o counts --split thread --interval 1 --sample -- \
        sh -c "env $PROGRAMS/pages 9000; $PROGRAMS/pages 100"
    # shellcheck disable=SC2016
    query=$(sed -n '/^```sql/,/^```$/{/^```/!p}' "$ROOT/docs/clusters.md")
    assert_equal "$(duckdb -json -c "$query" | jq -c 'map([.host, .exe, .event, (.total | tonumber)]) | sort')" \
        "$(report_value '[.rows[] | [.key[]] + (.events | to_entries[] | select(.value.value)
            | [.key, .value.value])] | sort' --by host,exe counts)"
}
