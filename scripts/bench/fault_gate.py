"""How often `compare` fails identical runs of 40 tests, and how often it finds a small rise."""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any, Sequence

from lib.harness import PRETALLY, check, compile_c, finish, heading, scratch_folder, show

PAGES = [200 + 20 * test for test in range(40)]
COMPARISONS = 60
RISE = 0.05
SLOWDOWN = 3
# Python's allocator takes its faults in different tests from run to run.
SHARED_HEAP = f"""
import json, os
for test in range({len(PAGES)}):
    os.environ["PRETALLY_TEST"] = str(test)
    json.loads(json.dumps([{{str(key): key}} for key in range(1 + test % 12 * 1500)]))
"""

Comparison = dict[str, Any]


def suite_of(program: str, pages: Sequence[int]) -> list[str]:
    tests = [f"PRETALLY_TEST={test} {program} {count}" for test, count in enumerate(pages)]
    return ["sh", "-ec", "\n".join(tests)]


def record(folder: Path, suite: Sequence[str], repeats: int) -> Path:
    records = folder / str(len(list(folder.iterdir())))
    subprocess.run([PRETALLY, "run", "-q", "-o", records, "-r", str(repeats), "--", *suite],
                   check=True)
    return records


def compare(base: Path, new: Path, *options: str) -> Comparison:
    result = subprocess.run([PRETALLY, "compare", "--format=json", *options, str(base), str(new)],
                            stdout=subprocess.PIPE, check=False)
    comparison: Comparison = json.loads(result.stdout)
    judged = {change["key"]["test"] for change in comparison["changes"]
              if change["verdict"] != "not judged"}
    if len(judged) != len(PAGES) or result.returncode != int(not comparison["passed"]):
        sys.exit(f"compare did not judge {len(PAGES)} tests in {base} and {new}")
    return comparison


def any_mean_rose(comparison: Comparison) -> bool:
    return any(change["verdict"] in ("worse", "uncertain") for change in comparison["changes"])


def count_false_alarms(runs: Sequence[Path], name: str, *options: str) -> None:
    comparisons = [compare(base, new, *options) for base, new in pairwise(runs)]
    alarms = sum(not comparison["passed"] for comparison in comparisons)
    check(f"false alarms on {name}", f"{alarms} of {len(comparisons)}", "at most 1 in 20",
          alarms * 20 <= len(comparisons))
    show("  if any mean 2% higher were an alarm",
         f"{sum(map(any_mean_rose, comparisons))} of {len(comparisons)}")


def count_catches(runs: Sequence[Path], program: str, repeats: int, factor: float,
                  *options: str) -> int:
    """Each test has its turn, and must be the only one named."""
    catches = 0
    for victim, base in enumerate(runs[:len(PAGES)]):
        pages = list(PAGES)
        pages[victim] = round(factor * pages[victim])
        new = record(base.parent, suite_of(program, pages), repeats)
        changes = compare(base, new, *options)["changes"]
        named = {change["key"]["test"] for change in changes if change["verdict"] == "worse"}
        catches += named == {str(victim)}
    return catches


def measure(repeats: int) -> None:
    with scratch_folder() as scratch:
        folder = Path(scratch)
        program = compile_c("tests/programs/pages.c", folder / "pages")
        runs = [record(folder, suite_of(program, PAGES), repeats) for _ in range(COMPARISONS + 1)]
        heading(f"compare: {len(PAGES)} tests of {PAGES[0]} to {PAGES[-1]} page faults, "
                f"with -r {repeats}")
        count_false_alarms(runs, "the default events")
        name = f"{RISE:.0%} more faults in one test: caught and named"
        catches = count_catches(runs, program, repeats, 1 + RISE)
        if repeats == 1:
            show(name, f"{catches} of {len(PAGES)}")
            return
        check(name, f"{catches} of {len(PAGES)}", "all", catches == len(PAGES))
        count_false_alarms(runs, "task-clock", "-e", "task-clock")
        # A gate that never rang would have no false alarms either.
        catches = count_catches(runs, program, repeats, SLOWDOWN, "-e", "task-clock")
        check(f"{SLOWDOWN} times the work in one test: caught on task-clock",
              f"{catches} of {len(PAGES)}", "most", catches > len(PAGES) / 2)


def measure_shared_heap() -> None:
    heading(f"compare: {len(PAGES)} tests in one Python process, with -r 1")
    with scratch_folder() as scratch:
        suite = [sys.executable, "-c", SHARED_HEAP]
        runs = [record(Path(scratch), suite, 1) for _ in range(COMPARISONS + 1)]
        count_false_alarms(runs, "the default events")


if __name__ == "__main__":
    measure(5)
    measure(1)
    measure_shared_heap()
    finish()
