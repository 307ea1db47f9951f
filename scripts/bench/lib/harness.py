"""What the benchmarks share: peers take shuffled turns in one run, and targets are ratios."""

import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Mapping, NoReturn, Sequence

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
PRETALLY = str(BUILD / "pretally")
SHIM = str(BUILD / "libpretally.so")

_missed: list[str] = []


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """On tmpfs, so that no disk is measured."""
    return tempfile.TemporaryDirectory(prefix="pretally-bench-", dir="/dev/shm")


def compile_c(source: str, output: Path, *flags: str) -> str:
    """Builds a source file that is named from the project's root."""
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-o", output, ROOT / source, *flags], check=True)
    return str(output)


def time_command(command: Sequence[str], environment: Mapping[str, str] = os.environ) -> float:
    """Seconds from the spawn to the end. Standard output is dropped; a failure ends the run."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    started = time.perf_counter()
    child = os.posix_spawnp(command[0], list(command), environment, file_actions=quiet)
    status = os.waitpid(child, 0)[1]
    elapsed = time.perf_counter() - started
    if status != 0:
        sys.exit(f"{' '.join(command)} ended with status {os.waitstatus_to_exitcode(status)}")
    return elapsed


def medians_in_turns(peers: Mapping[str, Callable[[], float]], turns: int) -> dict[str, float]:
    """Each peer returns one measurement. The first turn only warms up."""
    results: dict[str, list[float]] = {name: [] for name in peers}
    shuffler = random.Random(1)
    for _ in range(turns + 1):
        for name in shuffler.sample(list(peers), len(peers)):
            results[name].append(peers[name]())
    return {name: statistics.median(values[1:]) for name, values in results.items()}


def median_ratio(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, str]:
    """Turn by turn, without the first. The text has the median's 95% interval."""
    ratios = sorted(one / other for one, other in zip(ours[1:], theirs[1:]))
    outside = int(len(ratios) / 2 - 0.98 * math.sqrt(len(ratios)))
    median = statistics.median(ratios)
    return median, f"{median:.3f}x ({ratios[outside - 1]:.3f} to {ratios[-outside]:.3f})"


def heading(title: str) -> None:
    print(f"\n{title}", flush=True)


def is_chosen(title: str) -> bool:
    """Whether the title has each word of $ONLY. If so, it is printed."""
    chosen = all(word in title for word in os.environ.get("ONLY", "").split())
    if chosen:
        heading(title)
    return chosen


def show(name: str, figure: str) -> None:
    print(f"  {name:<52}{figure:>14}", flush=True)


def check(name: str, figure: str, target: str, is_met: bool) -> None:
    print(f"  {name:<52}{figure:>14}   {'met' if is_met else 'MISSED'}: {target}", flush=True)
    if not is_met:
        _missed.append(name)


def finish() -> NoReturn:
    """Ends with status 1 if a target was missed."""
    sys.exit(1 if _missed else 0)
