"""What two separate `run -r 5` and a plain `compare` make of time, beside busy loops.

Each unchanged run is compared with every other, and with every run that has the plants.
"""

import json
import os
import subprocess
from itertools import permutations, product
from pathlib import Path

from gate import busy_loops
from lib.harness import PRETALLY, check, finish, heading, scratch_folder
from lib.planted_suites import MILLISECONDS, CTestSuite, Plant, PytestSuite, Suite, name_of

PLAIN_RUNS, RUNS_FOR_EACH_PLANTED = 9, 3
TRIPLED = [MILLISECONDS.index(length) for length in (10, 30, 100)]
SLEEPER = "test_sleep"


def record(folder: Path, suite: Suite, is_planted: bool) -> Path:
    command = suite.write(folder, {test: Plant(2, "grown") for test in TRIPLED if is_planted})
    seconds = 0.55 if is_planted else 0.05
    if isinstance(suite, CTestSuite):
        name, line = "CTestTestfile.cmake", f"add_test({SLEEPER} sleep {seconds})"
    else:
        name, line = "test_suite.py", f"import time\ndef {SLEEPER}(): time.sleep({seconds})"
    with (folder / name).open("a") as file:
        print(line, file=file)
    records = folder / "records"
    subprocess.run([PRETALLY, "run", "-q", "-r", "5", "-o", records, "--", "sh", "-c", command],
                   stdout=subprocess.DEVNULL, check=True)
    return records


def failures(base: Path, new: Path) -> set[tuple[str, str]]:
    result = subprocess.run([PRETALLY, "compare", "--format=json", str(base), str(new)],
                            stdout=subprocess.PIPE, check=False)
    return {(str(change["key"] and change["key"]["test"]).split("::")[-1], change["event"])
            for change in json.loads(result.stdout)["changes"]
            if change["verdict"] in ("worse", "missing", "incomplete")}


def check_catches(name: str, caught: list[bool]) -> None:
    check(f"{name}: caught", f"{sum(caught)} of {len(caught)}", "at least 4 in 5",
          5 * sum(caught) >= 4 * len(caught))


def measure(folder: Path, suite: Suite) -> None:
    heading(f"run -r 5 and compare, with no flag: {suite.runner}, beside busy loops")
    suite.calibrate()
    plain, planted = [], []
    with busy_loops(len(os.sched_getaffinity(0))):
        for run in range(PLAIN_RUNS):
            plain.append(record(folder / f"{suite.runner}-a{run}", suite, False))
            if run % RUNS_FOR_EACH_PLANTED == 1:
                planted.append(record(folder / f"{suite.runner}-b{run}", suite, True))
    alarms = [bool(failures(base, new)) for base, new in permutations(plain, 2)]
    check("false alarms", f"{sum(alarms)} of {len(alarms)}", "at most 1 in 20",
          20 * sum(alarms) <= len(alarms))
    found = [failures(base, new) for base, new in product(plain, planted)]
    for test in TRIPLED:
        check_catches(f"three times the CPU in a test of {MILLISECONDS[test]} ms",
                      [(name_of(test), "cpu_ns") in each for each in found])
    check_catches("a sleep of 500 ms", [(SLEEPER, "wall_ns") in each for each in found])


if __name__ == "__main__":
    with scratch_folder() as scratch:
        measure(Path(scratch), CTestSuite(Path(scratch)))
        measure(Path(scratch), PytestSuite())
    finish()
