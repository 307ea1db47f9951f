"""The time and memory that counting adds to one short process."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Iterator, Mapping

from lib.harness import (PRETALLY, SHIM, check, compile_c, finish, heading, medians_in_turns,
                         scratch_folder, show, time_command)

EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"
PAPI_EVENTS = ",".join(f"perf::{event.upper()}" for event in EVENTS.split(","))
TURNS = 2000
SLOW_TURNS = 100
PLAIN = {"PATH": os.environ["PATH"]}


def counted_in(folder: Path) -> dict[str, str]:
    return {**PLAIN, "LD_PRELOAD": SHIM, "PRETALLY_EVENTS": EVENTS, "PRETALLY_DIR": str(folder)}


@contextmanager
def another_process(environment: Mapping[str, str]) -> Iterator[None]:
    """As in a build, it keeps the events in use and shares the library's pages."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=environment):
        yield


def inherited_from(parent: Mapping[str, str]) -> dict[str, str]:
    entries = subprocess.check_output(["sh", "-c", "env -0; :"], env=parent, text=True)
    return dict(entry.split("=", 1) for entry in entries.split("\0") if entry)


def require_records(folder: Path, count: int) -> None:
    report = json.loads(subprocess.check_output([PRETALLY, "report", "--format=json", folder]))
    clocks = [event for name, event in report["total"]["events"].items() if "clock" in name]
    processes = report["processes"]
    if processes["total"] < count or processes["incomplete"] or not clocks[0]["value"]:
        sys.exit(f"expected counts of {count} processes in {folder}")


def measure_time(scratch: Path, title: str, is_descendant: bool) -> None:
    program = [str(scratch / "nothing")]
    folder = scratch / title
    ours = counted_in(folder / "pretally")
    if is_descendant:
        ours = inherited_from(ours)
    (folder / "floor").mkdir(parents=True)
    floor = {**PLAIN, "LD_PRELOAD": str(scratch / "floor.so"), "FLOOR_DIR": str(folder / "floor")}
    papi = {**PLAIN, "LD_PRELOAD": str(scratch / "papi.so"), "PAPI_EVENTS": PAPI_EVENTS,
            "PAPI_OUTPUT_DIRECTORY": str(folder / "papi")}
    perf = ["perf", "stat", "-e", EVENTS, "-o", str(folder / "perf"), *program]
    bare = partial(time_command, program, PLAIN)

    # Apart, since the slow peers would empty the caches for whoever comes after them.
    quick = medians_in_turns({
        "none": bare,
        "the floor": partial(time_command, program, floor),
        "pretally": partial(time_command, program, ours),
    }, TURNS)
    slow = medians_in_turns({
        "none": bare,
        "pretally": partial(time_command, program, ours),
        "PAPI": partial(time_command, program, papi),
        "perf stat": partial(time_command, perf, PLAIN),
    }, SLOW_TURNS)
    require_records(folder / "pretally", TURNS + SLOW_TURNS)

    added = {name: seconds - times["none"] for times in (slow, quick)
             for name, seconds in times.items() if name != "none"}
    heading(f"Time added to one process, {title}")
    show("no preload takes", f"{quick['none'] * 1e3:.3f} ms")
    for name in sorted(added, key=added.__getitem__):
        show(f"{name} adds", f"{added[name] * 1e3:.3f} ms")
    if not any(folder.glob("papi/*/*.json")):
        print("  PAPI counted nothing, as on a CPU that it does not know: that is its start alone")
    to_floor = added["pretally"] / added["the floor"]
    to_perf = added["perf stat"] / (slow["pretally"] - slow["none"])
    check("pretally / the floor", f"{to_floor:.2f}x", "at most 1.9x", to_floor <= 1.9)
    check("perf stat / pretally", f"{to_perf:.0f}x", "over 20x", to_perf > 20)


def private_kibibytes(environment: Mapping[str, str]) -> float:
    memory = subprocess.check_output(["cat", "/proc/self/smaps_rollup"], env=environment, text=True)
    return sum(map(int, re.findall(r"^Private_(?:Clean|Dirty): *(\d+)", memory, re.MULTILINE)))


def measure_memory(scratch: Path) -> None:
    sizes = medians_in_turns({
        "none": partial(private_kibibytes, PLAIN),
        "pretally": partial(private_kibibytes, counted_in(scratch / "memory")),
    }, 21)
    added = sizes["pretally"] - sizes["none"]
    heading("Memory added to one process")
    check("private memory", f"{added:.0f} KiB", "under 256 KiB", added < 256)


def main() -> None:
    with scratch_folder() as name:
        scratch = Path(name)
        programs = "scripts/bench/programs"
        compile_c(f"{programs}/nothing.c", scratch / "nothing")
        compile_c(f"{programs}/floor.c", scratch / "floor.so", "-shared", "-fPIC")
        compile_c(f"{programs}/with_papi.c", scratch / "papi.so", "-shared", "-fPIC", "-lpapi")
        measure_time(scratch, "the only one counted", is_descendant=False)
        with another_process(counted_in(scratch / "other")):
            measure_time(scratch, "inside a counted build", is_descendant=True)
            measure_memory(scratch)
    finish()


main()
