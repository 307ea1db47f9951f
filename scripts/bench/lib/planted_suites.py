"""One suite of tests for CTest and one for pytest, in which any test can be given more work."""

import shutil
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from lib import planted_python
from lib.harness import compile_c

MILLISECONDS = [10, 20, 100, 12, 35, 15, 110, 10, 25, 50, 120, 14,
                18, 100, 30, 12, 60, 500, 16, 22, 150, 40, 20, 28]
MEMORY_TEST = MILLISECONDS.index(120)
LONG_TESTS = [test for test, length in enumerate(MILLISECONDS) if length >= 100]
TRIAL_STEPS = 1600
# The one that has Debian's pytest.
PYTHON = "/usr/bin/python3"
# planted_work shares its steps out in this many parts.
STEP_GROUP = 32


@dataclass(frozen=True)
class Plant:
    rise: float
    function: str  # of planted_work: "grown" or "added"


def name_of(test: int) -> str:
    return f"test_{test:02}"


def seconds_from(*command: str) -> float:
    return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


class Suite(ABC):
    runner: str
    kinds: Sequence[str]
    tests: list[tuple[str, int]]

    def calibrate(self) -> None:
        """Fits the tests' steps to the speed that the machine has now."""
        step_ms = {kind: min(self.time_steps(kind) for _ in range(3)) * 1000 / TRIAL_STEPS
                   for kind in (*self.kinds, "chase")}
        self.tests = []
        for test, length in enumerate(MILLISECONDS):
            kind = "chase" if test == MEMORY_TEST else self.kinds[test % len(self.kinds)]
            self.tests.append((kind, STEP_GROUP * round(length / step_ms[kind] / STEP_GROUP)))

    @abstractmethod
    def time_steps(self, kind: str) -> float:
        """The CPU seconds that TRIAL_STEPS take."""

    @abstractmethod
    def write(self, folder: Path, plants: Mapping[int, Plant]) -> str:
        """Returns the command that runs it."""


class CTestSuite(Suite):
    runner = "CTest"
    kinds = ("hash", "sort", "multiply")

    def __init__(self, folder: Path) -> None:
        self.program = compile_c("scripts/bench/programs/planted_work.c", folder / "work", "-g")

    def time_steps(self, kind: str) -> float:
        return seconds_from(self.program, "trial", kind, str(TRIAL_STEPS), "0", "0")

    def write(self, folder: Path, plants: Mapping[int, Plant]) -> str:
        lines = []
        for test, (kind, steps) in enumerate(self.tests):
            more = {"grown": 0, "added": 0}
            if test in plants:
                more[plants[test].function] = round(plants[test].rise * steps)
            lines.append(f"add_test({name_of(test)} {self.program} {test} {kind} {steps} "
                         f"{more['grown']} {more['added']})\n")
        folder.mkdir()
        (folder / "CTestTestfile.cmake").write_text("".join(lines))
        return f"ctest --test-dir {folder}"


class PytestSuite(Suite):
    runner = "pytest"
    kinds = ("encode", "match", "sort")

    def time_steps(self, kind: str) -> float:
        return seconds_from(PYTHON, planted_python.__file__, kind, str(TRIAL_STEPS))

    def write(self, folder: Path, plants: Mapping[int, Plant]) -> str:
        lines = ["from planted_python import work\n"]
        for test, (kind, steps) in enumerate(self.tests):
            factor = 1 + plants[test].rise if test in plants else 1
            lines.append(f"def {name_of(test)}(): work({kind!r}, {round(factor * steps)})\n")
        folder.mkdir()
        shutil.copy(planted_python.__file__, folder)
        (folder / "test_suite.py").write_text("".join(lines))
        return f"cd {folder} && {PYTHON} -m pytest -q -p no:cacheprovider"
