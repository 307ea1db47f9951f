"""`run --stacks` beside `perf record --call-graph dwarf` and `perf report`, on real programs."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from .harness import (PRETALLY, check, heading, median_ratio, medians_in_turns, show,
                      time_command)
from .samplers import NOISE, perf_record, report_on

TURNS = 9
SOURCE = """#include <regex>
bool is_date(const std::string &text) { return std::regex_match(text, std::regex("[0-9-]+")); }
"""
SCRIPT = "import json; [json.loads(json.dumps(list(range(999)), indent=1)) for _ in range(3000)]"
PINNED_AND_TIMED = ["taskset", "-c", str(max(os.sched_getaffinity(0))),
                    "bash", "-c", 'TIMEFORMAT="%U %S"; time "$@"', "timed"]


def our_stacks(folder: Path) -> list[list[str]]:
    return [row["key"]["stack"].split(";") for row in report_on(folder, "stack")["rows"]
            for _ in range(row["samples"])]


def stacks_of_perf(data: Path) -> list[list[str]]:
    listing = subprocess.check_output(["perf", "script", "--no-inline", "-F", "tid,ip,sym",
                                       "-i", data], text=True)
    return [[line.split(None, 1)[-1] for line in sample.splitlines()[1:]]
            for sample in listing.split("\n\n") if sample.strip()]


def share_reaching(function: str, stacks: list[list[str]]) -> float:
    return sum(function in stack for stack in stacks) / len(stacks)


def workload_seconds(recorders: list[list[str]], command: list[str]) -> list[float]:
    """The CPU times of its copies, which share one CPU so that all meet the same speed."""
    running = [subprocess.Popen([*recorder, *PINNED_AND_TIMED, *command], stderr=subprocess.PIPE)
               for recorder in recorders]
    printed = [process.communicate()[1] for process in running]
    if any(process.returncode for process in running):
        sys.exit(f"a recording failed: {printed}")
    return [sum(map(float, text.split()[-2:])) for text in printed]


def measure_program(scratch: Path, title: str, command: list[str], main: str) -> None:
    folder, data = scratch / "stacks", scratch / "perf.data"
    # --no-inline spares perf a call of addr2line for each address; we do find inlined functions.
    peers = {
        "pretally": ([PRETALLY, "run", "-q", "--stacks", "-o", str(folder), "--"],
                     [PRETALLY, "report", "--by", "symbol", str(folder)]),
        "perf": (perf_record(scratch, 1000, "--call-graph", "dwarf"),
                 ["perf", "report", "-q", "--stdio", "--no-inline", "-g", "none", "-i", str(data)]),
    }
    recorders = [recorder for recorder, _ in peers.values()]
    under_ours, under_perf = zip(*(workload_seconds(recorders, command) for _ in range(TURNS + 1)))
    wholes: dict[str, list[float]] = {name: [] for name in peers}

    def take_turn(name: str) -> float:
        record, report = peers[name]
        wholes[name].append(time_command([*record, *command]) + time_command(report))
        return wholes[name][-1]

    seconds = medians_in_turns({name: partial(take_turn, name) for name in peers}, TURNS)

    heading(f"{title} at 1 kHz: pretally, perf")
    stacks = our_stacks(folder), stacks_of_perf(data)
    show("samples", ", ".join(f"{len(found):,}" for found in stacks))
    ours, theirs = (share_reaching(main, found) for found in stacks)
    check(f"stacks that reach {main}", f"{ours:.1%}, {theirs:.1%}", "at least as many",
          ours >= theirs > 0)
    ratio, figure = median_ratio(under_ours, under_perf)
    check("the workload's CPU time", figure, f"at most 1x, to within {NOISE:.0%}",
          ratio <= 1 + NOISE)
    show("recording and reporting", f"{seconds['pretally']:.1f} s, {seconds['perf']:.1f} s")
    ratio, figure = median_ratio(wholes["pretally"], wholes["perf"])
    check("  their ratio", figure, "under 1x", ratio < 1)
    size, perf_size = sum(file.stat().st_size for file in folder.iterdir()), data.stat().st_size
    check("the files", f"{size / 1e6:.2f} MB, {perf_size / 1e6:.0f} MB", "under a twentieth",
          20 * size < perf_size)


def peak_kib(*command: str | Path) -> int:
    timed = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(timed.stderr.split()[-1])


def measure_memory(scratch: Path, work: Path) -> None:
    folder = scratch / "long"
    short, long = ((peak_kib(PRETALLY, "run", "-q", "--stacks", "-o", folder, work, "1", millions),
                    peak_kib(PRETALLY, "report", "--by", "stack", folder))
                   for millions in ("600", "6000"))
    heading(f"A run of {len(our_stacks(folder)):,} samples in few stacks")
    for name, less, more in zip(("run", "report"), short, long):
        check(f"{name}: peak memory / that of a tenth of the run", f"{more / less:.2f}x",
              "at most 1.1x", more <= 1.1 * less)


def measure_stacks(scratch: Path, work: Path) -> None:
    (scratch / "date.cpp").write_text(SOURCE)
    measure_program(scratch, "g++ -O2 on a file that uses <regex>",
                    ["g++", "-O2", "-S", "-o", "/dev/null", str(scratch / "date.cpp")], "main")
    # Debian's Python is stripped, and does not export its main.
    measure_program(scratch, "Python, encoding JSON", ["/usr/bin/python3", "-c", SCRIPT],
                    "Py_BytesMain")
    measure_memory(scratch, work)
