"""`run --stacks` beside `perf record --call-graph dwarf` and `perf report`, on real programs."""

import subprocess
import time
from functools import partial
from pathlib import Path

from .harness import (PRETALLY, check, heading, median_ratio, medians_in_turns, show,
                      time_command)
from .samplers import NOISE, perf_record, report_on

TURNS = 15
SOURCE = """#include <regex>
bool is_date(const std::string &text) { return std::regex_match(text, std::regex("[0-9-]+")); }
"""
SCRIPT = "import json; [json.loads(json.dumps(list(range(999)), indent=1)) for _ in range(3000)]"
TIMED = ["bash", "-c", 'TIMEFORMAT=%R; time "$@"', "timed"]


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


def measure_program(scratch: Path, title: str, command: list[str], main: str) -> None:
    folder, data = scratch / "stacks", scratch / "perf.data"
    # --no-inline spares perf a call of addr2line for each address; we do find inlined functions.
    peers = {
        "pretally": ([PRETALLY, "run", "-q", "--stacks", "-o", str(folder), "--"],
                     [PRETALLY, "report", "--by", "symbol", str(folder)]),
        "perf": (perf_record(scratch, 1000, "--call-graph", "dwarf"),
                 ["perf", "report", "-q", "--stdio", "--no-inline", "-g", "none", "-i", str(data)]),
    }
    workloads: dict[str, list[float]] = {name: [] for name in peers}
    wholes: dict[str, list[float]] = {name: [] for name in peers}

    def take_turn(name: str) -> float:
        record, report = peers[name]
        started = time.perf_counter()
        timed = subprocess.run([*record, *TIMED, *command], stderr=subprocess.PIPE, check=True)
        time_command(report)
        wholes[name].append(time.perf_counter() - started)
        workloads[name].append(float(timed.stderr.split()[-1]))
        return wholes[name][-1]

    seconds = medians_in_turns({name: partial(take_turn, name) for name in peers}, TURNS)

    heading(f"{title} at 1 kHz: pretally, perf")
    stacks = our_stacks(folder), stacks_of_perf(data)
    show("samples", ", ".join(f"{len(found):,}" for found in stacks))
    ours, theirs = (share_reaching(main, found) for found in stacks)
    check(f"stacks that reach {main}", f"{ours:.1%}, {theirs:.1%}", "at least as many",
          ours >= theirs > 0)
    ratio, figure = median_ratio(workloads["pretally"], workloads["perf"])
    check("the workload's time", figure, f"at most 1x, to within {NOISE:.0%}", ratio <= 1 + NOISE)
    show("recording and reporting", f"{seconds['pretally']:.1f} s, {seconds['perf']:.1f} s")
    ratio, figure = median_ratio(wholes["pretally"], wholes["perf"])
    check("  their ratio", figure, "under 1x", ratio < 1)
    size, perf_size = sum(file.stat().st_size for file in folder.iterdir()), data.stat().st_size
    check("the files", f"{size / 1e6:.2f} MB, {perf_size / 1e6:.0f} MB", "under a twentieth",
          20 * size < perf_size)


def measure_memory(scratch: Path, work: Path) -> None:
    folder, peaks = scratch / "long", []
    for millions in 600, 6000:
        command = [PRETALLY, "run", "--stacks", "--by", "stack", "-o", folder, "--", work, "1",
                   str(millions)]
        timed = subprocess.run(["time", "-f", "%M", *map(str, command)], capture_output=True,
                               check=True)
        peaks.append(int(timed.stderr.split()[-1]))
    heading(f"A run of {len(our_stacks(folder)):,} samples in few stacks, and its report")
    ratio = peaks[1] / peaks[0]
    check("peak memory / that of a tenth of the run", f"{ratio:.2f}x", "at most 1.1x", ratio <= 1.1)


def measure_stacks(scratch: Path, work: Path) -> None:
    (scratch / "date.cpp").write_text(SOURCE)
    measure_program(scratch, "g++ -O2 on a file that uses <regex>",
                    ["g++", "-O2", "-S", "-o", "/dev/null", str(scratch / "date.cpp")], "main")
    # Debian's Python is stripped, and does not export its main.
    measure_program(scratch, "Python, encoding JSON", ["/usr/bin/python3", "-c", SCRIPT],
                    "Py_BytesMain")
    measure_memory(scratch, work)
