"""What `run --simulate` catches from one run a side, and its cost beside plain Callgrind.

A suite of 40 tests goes through 21 versions. Each gives one more test 0.1% more work, and is
compared with the version before it. A failure of any other row is a false alarm. ONLY chooses
parts by words of their titles, such as "pytest catches".
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, Sequence

from lib import planted_python
from lib.harness import (PRETALLY, ROOT, check, compile_c, finish, is_chosen, scratch_folder,
                         show, time_command)
from lib.planted_suites import PYTHON, name_of

TESTS = 40
COMPARISONS = 20
RISE = 0.001
THRESHOLD = "0.05%"
COST_TURNS = 3
MOST_COST = 1.2
SOURCE = "scripts/bench/programs/small_work.c"
# The steps that small_work's grown() takes in every test.
USUAL_STEPS = 20000

Json = dict[str, Any]


class Suite:
    runner: str
    command: list[str]
    binary_flags: Sequence[str] = ()
    # What makes plain Callgrind dump where we do.
    dump_flags: Sequence[str] = ()

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.binary = folder / "work"

    def build(self, extra_steps: Sequence[int]) -> None:
        compile_c(SOURCE, self.binary, "-g", "-DPLANTED=" + ",".join(map(str, extra_steps)),
                  *self.binary_flags)


class CTestSuite(Suite):
    runner = "CTest"
    dump_flags = ("--dump-before=fork", "--dump-before=fork@*", "--dump-before=execve*")

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        (folder / "CTestTestfile.cmake").write_text(
            "".join(f"add_test({name_of(test)} {self.binary} {test})\n" for test in range(TESTS)))
        self.command = ["ctest", "--test-dir", str(folder)]


class PytestSuite(Suite):
    """Each test works in Python and in a C library, where a function can be named."""

    runner = "pytest"
    binary_flags = ("-shared", "-fPIC")
    dump_flags = ("--dump-before=setenv", "--dump-before=unsetenv")

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        shutil.copy(planted_python.__file__, folder)
        lines = ["import ctypes", "from planted_python import work",
                 f"library = ctypes.CDLL({str(self.binary)!r})"]
        for test in range(TESTS):
            kind = ("encode", "match", "sort")[test % 3]
            lines.append(f"def {name_of(test)}(): work({kind!r}, 2); library.run_test({test})")
        (folder / "test_suite.py").write_text("\n".join(lines))
        self.command = [PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(folder)]


def cpu_seconds(*commands: Sequence[str]) -> list[float]:
    """Several share one CPU, so that all meet the same speed."""
    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0)))] if len(commands) > 1 else []
    children = [subprocess.Popen([*pinned, *command], stdout=subprocess.DEVNULL)
                for command in commands]
    ends = [os.wait4(child.pid, 0) for child in children]
    if any(status for _, status, _ in ends):
        sys.exit(f"one of these failed: {commands}")
    return [usage.ru_utime + usage.ru_stime for _, _, usage in ends]


def simulated(suite: Suite, records: Path) -> list[str]:
    return [PRETALLY, "run", "--simulate", "-q", "-o", str(records), "--", *suite.command]


def plain_callgrind(suite: Suite, dumps: str) -> list[str]:
    """It keeps no callers apart. Nor recursions, which makes it faster than by default."""
    return [shutil.which("valgrind.bin") or "valgrind", "--tool=callgrind", "-q",
            "--trace-children=yes", f"--callgrind-out-file={dumps}/%p", "--separate-recs=1",
            *suite.dump_flags, *suite.command]


def json_from(*arguments: str | Path) -> Json:
    result = subprocess.run([PRETALLY, *map(str, arguments), "--format=json"],
                            stdout=subprocess.PIPE, check=False)
    parsed: Json = json.loads(result.stdout)
    return parsed


def is_of(row: Json, test: int) -> bool:
    return bool((row["key"]["test"] or "").endswith(name_of(test)))


def steps_for_rise(records: Path, test: int) -> int:
    rows = [row for row in json_from("report", "--by=test,symbol", records)["rows"]
            if is_of(row, test)]
    step, = (row["weight"] / USUAL_STEPS for row in rows if row["key"]["symbol"] == "grown")
    return int(RISE * sum(row["weight"] for row in rows) / step)


def check_comparisons(comparisons: dict[int, Json]) -> None:
    caught = named = called = alarms = 0
    rises, others, runners = [], [], []
    for test, comparison in comparisons.items():
        planted, = (change for change in comparison["changes"] if is_of(change, test))
        is_caught = planted["verdict"] == "worse" and not comparison["passed"]
        first = (planted.get("causes") or [{}])[0]
        verdicts = comparison["verdicts"]
        caught += is_caught
        named += first.get("symbol") == ("grown", "added")[test % 2]
        called += first.get("callers", [])[:1] == ["take_steps"]
        alarms += verdicts["worse"] + verdicts["missing"] + verdicts["incomplete"] > is_caught
        rises.append(planted["change"])
        others += [abs(change["change"]) for change in comparison["changes"]
                   if change["key"]["test"] and change is not planted]
        runners += [abs(change["change"]) for change in comparison["changes"]
                    if not change["key"]["test"]]
    count = len(comparisons)
    check(f"{RISE:+.1%} caught", f"{caught} of {count}", "every time", caught == count)
    check("the planted function is the first cause", f"{named} of {count}", "every time",
          named == count)
    check("  with its caller", f"{called} of {count}", "every time", called == count)
    check("false alarms", f"{alarms} of {count}", "none", alarms == 0)
    show("the planted rise reads as", f"{min(rises):.3%} to {max(rises):.3%}")
    show("other tests that read exactly the same", f"{others.count(0)} of {len(others)}")
    show("the most that the runner's own work changed", f"{max(runners):.4%}")
    show("the most that another test changed", f"{max(others):.4%}")


def measure_catches(suite: Suite, records: Path) -> None:
    extra_steps = [0] * TESTS
    comparisons: dict[int, Json] = {}
    time_command(simulated(suite, records / "00"))
    for version in range(1, COMPARISONS + 1):
        test = version * 7 % TESTS
        extra_steps[test] = steps_for_rise(records / "00", test)
        suite.build(extra_steps)
        base, new = (records / f"{number:02}" for number in (version - 1, version))
        time_command(simulated(suite, new))
        comparisons[test] = json_from("compare", "--threshold", THRESHOLD, base, new)
    check_comparisons(comparisons)


def measure_cost(suite: Suite, records: Path) -> None:
    native, = cpu_seconds(suite.command)
    turns = []
    for turn in range(COST_TURNS):
        with scratch_folder() as dumps:
            turns.append(cpu_seconds(simulated(suite, records / str(turn)),
                                     plain_callgrind(suite, dumps)))
    ratios = [ours / plain for ours, plain in turns]
    ratio = statistics.median(ratios)
    check("CPU time, over plain Callgrind's with the same dumps", f"{ratio:.2f}",
          f"at most {MOST_COST}", ratio <= MOST_COST)
    show("  in each turn", ", ".join(f"{each:.2f}" for each in ratios))
    cost = statistics.median(ours for ours, _ in turns)
    show("CPU time of one run", f"{cost:.1f} s")
    show("  in native runs", f"{cost / native:.0f}")
    show("the records of one run",
         f"{sum(file.stat().st_size for file in (records / '0').iterdir()) / 1e6:.1f} MB")


if __name__ == "__main__":
    # Only what the suite needs is loaded, from bytecode that the first run leaves.
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTHONDONTWRITEBYTECODE="")
    for kind_of_suite in CTestSuite, PytestSuite:
        for title, measure in ("catches", measure_catches), ("cost", measure_cost):
            if not is_chosen(f"{kind_of_suite.runner} under run --simulate: {title}"):
                continue
            with scratch_folder() as sources, scratch_folder() as outputs:
                # Python lists its working directory, and any new file there shifts every count.
                os.chdir(sources)
                chosen = kind_of_suite(Path(sources))
                chosen.build([0] * TESTS)
                time_command(chosen.command)
                measure(chosen, Path(outputs))
                os.chdir(ROOT)
    finish()
