#!/usr/bin/env bats
# Real workloads under bare LD_PRELOAD: every process that strace sees end has counts.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

# assert_all_counted LEAST COMMAND...
assert_all_counted() {
    strace -f -e trace=clone,clone3 -E LD_PRELOAD="$SHIM" -o calls "${@:2}" >/dev/null
    # Threads end too. A call's result may come on a later line than its flags.
    ended=$(awk '/CLONE_THREAD/ { making[$1] = 1 }
        / = [0-9]+$/ && making[$1] { thread[$NF] = 1; making[$1] = 0 }
        $2 == "+++" { ended[$1] = 1 }
        END { for (pid in ended) if (!thread[pid]) print pid }' calls | sort -n)
    assert_between "$(wc -l <<<"$ended")" "$1" 1000
    assert_equal "$(report_value "[.rows[] | select($FAULTS != null).key.pid] | unique[]" --by process)" \
        "$ended"
    assert_equal "$(report_value .processes)" "{\"total\":$(wc -l <<<"$ended"),\"incomplete\":0}"
    pretally report --strict >/dev/null
}

@test "a parallel build" {
    cp "$ROOT"/tests/programs/{pages.[ch],lives.c} .
    printf 'all: pages lives\n\t./pages 1 && echo done\nCFLAGS = -D_GNU_SOURCE\n' >Makefile
    assert_all_counted 12 make -j2
    assert_equal "$(report_value '.rows[] | select(.key.exe == "cc1").processes.total')" 2
}

@test "pipelines of dash and of bash" {
    # shellcheck disable=SC2016
    echo 'yes | head -n 100 | sort | uniq -c; (cd /; ls) | wc -l; x=$(echo a | tr a b)
        sleep 0 & wait; echo "$x" | { read -r line; echo "$line"; }; exec true' >script
    for shell in dash bash; do
        rm -rf pretally.out
        assert_all_counted 12 "$shell" script
    done
}

@test "Python's multiprocessing, by fork and by spawn" {
    cat >pool.py <<'END'
import multiprocessing
if __name__ == "__main__":
    for method in "fork", "spawn":
        with multiprocessing.get_context(method).Pool(3) as pool:
            assert pool.map(abs, [-1, -2, -3]) == [1, 2, 3]
END
    assert_all_counted 7 "$PYTHON" pool.py
}
