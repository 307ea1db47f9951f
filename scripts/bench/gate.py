"""How often `versus` catches a planted rise, names its function, and raises a false alarm.

Each comparison plants +10% in one test and +5% in another. A failure of any other row is a false
alarm. The words in $ONLY choose among the trials, as in ONLY="CTest busy".
"""

import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator

from lib.harness import PRETALLY, check, finish, is_chosen, scratch_folder, show, time_command
from lib.planted_suites import (LONG_TESTS, MEMORY_TEST, MILLISECONDS, CTestSuite, Plant,
                                PytestSuite, Suite, name_of)

COMPARISONS = 20
PEER_COMPARISONS = 5
# As many runs as `versus` may take on average.
PEER_REPEATS = "14"
CATCHES_IN_20 = {0.10: 19, 0.05: 16}
MOST_COST = 30

Json = dict[str, Any]
Way = Callable[[Path, str, str], Json]


def cpu_times_in(comparison: Json) -> list[Json]:
    """Without the sum of the tests, which is listed only when it rises."""
    return [change for change in comparison["changes"]
            if change["event"] == "cpu_ns" and change["key"]]


def verdicts_of(*arguments: str | Path) -> Json:
    result = subprocess.run([PRETALLY, *map(str, arguments), "--format=json"],
                            stdout=subprocess.PIPE, check=False)
    comparison: Json = json.loads(result.stdout)
    judged = [change for change in cpu_times_in(comparison) if change["low"] is not None]
    if len(judged) != len(MILLISECONDS) + 1 or result.returncode != int(not comparison["passed"]):
        sys.exit(f"pretally {arguments[0]} did not judge every test and the harness")
    return comparison


def together(folder: Path, base: str, new: str) -> Json:
    return verdicts_of("versus", "-o", folder, base, new)


def in_turns(folder: Path, base: str, new: str) -> Json:
    return verdicts_of("versus", "--in-turns", "-r", PEER_REPEATS, "-o", folder, base, new)


def separately(folder: Path, base: str, new: str) -> Json:
    for side, command in ("base", base), ("new", new):
        time_command([PRETALLY, "run", "-q", "--warmup", "1", "-r", PEER_REPEATS,
                      "-o", str(folder / side), "--", "sh", "-c", command])
    return verdicts_of("compare", "--threshold", "cpu_ns=2%", folder / "base", folder / "new")


@dataclass
class Trial:
    plants: dict[int, Plant]
    comparison: Json
    cost: float  # in plain runs of the suite

    def change_of(self, test: int) -> Json:
        found: Json
        found, = (change for change in cpu_times_in(self.comparison)
                  if (change["key"]["test"] or "").endswith(name_of(test)))
        return found

    def catches(self) -> list[tuple[Plant, Json]]:
        return [(plant, self.change_of(test)) for test, plant in self.plants.items()
                if self.change_of(test)["verdict"] == "worse"]

    def has_false_alarm(self) -> bool:
        verdicts = self.comparison["verdicts"]
        failures: int = verdicts["worse"] + verdicts["missing"] + verdicts["incomplete"]
        return failures > len(self.catches())


def plants_for(turn: int) -> dict[int, Plant]:
    """Each long test has its turn at each rise, in a function that grows and in a new one."""
    function = ("grown", "added")[turn // len(LONG_TESTS) % 2]
    return {LONG_TESTS[(turn + 3 * place) % len(LONG_TESTS)]: Plant(rise, function)
            for place, rise in enumerate(CATCHES_IN_20)}


def run_trial(suite: Suite, way: Way, turn: int) -> Trial:
    with scratch_folder() as scratch:
        folder, plants = Path(scratch), plants_for(turn)
        suite.calibrate()
        base, new = suite.write(folder / "old", {}), suite.write(folder / "new", plants)
        plain = time_command(["sh", "-c", base])
        started = time.perf_counter()
        comparison = way(folder / "records", base, new)
        return Trial(plants, comparison, (time.perf_counter() - started) / plain)


def count_catches(trials: list[Trial], rise: float) -> int:
    return sum(plant.rise == rise for trial in trials for plant, _ in trial.catches())


def check_causes(trials: list[Trial]) -> None:
    catches = [catch for trial in trials for catch in trial.catches()]
    named = sum([cause["symbol"] for cause in change["causes"][:1]] == [plant.function]
                for plant, change in catches)
    check("the planted function is the first cause", f"{named} of {len(catches)}", "9 in 10",
          0 < 9 * len(catches) <= 10 * named)


def show_memory_test(trials: list[Trial]) -> None:
    changes = [(trial.plants.get(MEMORY_TEST), trial.change_of(MEMORY_TEST)) for trial in trials]
    show("the test that is bound by memory: its CPU time",
         f"{statistics.median(change['base'] for _, change in changes) / 1e6:.0f} ms")
    for rise in CATCHES_IN_20:
        seen = [change["change"] for plant, change in changes if plant and plant.rise == rise]
        if seen:
            show(f"  {rise:+.0%} in it reads as", f"{statistics.mean(seen):+.1%}")


def measure_versus(suite: Suite) -> None:
    trials = [run_trial(suite, together, turn) for turn in range(COMPARISONS)]
    alarms = sum(trial.has_false_alarm() for trial in trials)
    check("false alarms", f"{alarms} of {len(trials)}", "at most 1 in 20",
          20 * alarms <= len(trials))
    for rise, least in CATCHES_IN_20.items():
        catches = count_catches(trials, rise)
        check(f"{rise:+.0%} caught", f"{catches} of {len(trials)}", f"{least} in 20",
              20 * catches >= least * len(trials))
    cost = statistics.mean(trial.cost for trial in trials)
    check("its time, in plain runs of the suite", f"{cost:.1f}", f"at most {MOST_COST}",
          cost <= MOST_COST)
    show("rounds", f"{statistics.mean(t.comparison['repeats']['base'] for t in trials):.1f}")
    if isinstance(suite, CTestSuite):
        check_causes(trials)
    show_memory_test(trials)


def measure_peer(suite: Suite, way: Way) -> None:
    trials = [run_trial(suite, way, turn) for turn in range(PEER_COMPARISONS)]
    show("false alarms", f"{sum(trial.has_false_alarm() for trial in trials)} of {len(trials)}")
    for rise in CATCHES_IN_20:
        show(f"{rise:+.0%} caught", f"{count_catches(trials, rise)} of {len(trials)}")
    show("its time, in plain runs of the suite",
         f"{statistics.mean(trial.cost for trial in trials):.1f}")
    show_memory_test(trials)


@contextmanager
def busy_loops(count: int) -> Iterator[None]:
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def measure(suite: Suite) -> None:
    for machine, loops in ("idle", 0), ("busy", len(os.sched_getaffinity(0))):
        with busy_loops(loops):
            if is_chosen(f"{suite.runner}, {machine}: versus, together"):
                measure_versus(suite)
    for title, way in ("versus --in-turns", in_turns), ("two runs, then compare", separately):
        if is_chosen(f"{suite.runner}, idle, a peer: {title}, with -r {PEER_REPEATS}"):
            measure_peer(suite, way)


if __name__ == "__main__":
    with scratch_folder() as programs:
        measure(CTestSuite(Path(programs)))
        measure(PytestSuite())
    finish()
