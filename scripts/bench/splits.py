"""What a split adds to recording a short process, and a topology to reporting on a cluster."""

import json
import os
import random
from functools import partial
from pathlib import Path
from typing import Iterator

from lib.harness import (PRETALLY, SHIM, check, finish, heading, medians_in_turns, scratch_folder,
                         show, time_command)

SPLITS: dict[str, dict[str, str]] = {
    "unsplit": {},
    "split = cpu": {"PRETALLY_SPLIT": "cpu"},
    "split = thread": {"PRETALLY_SPLIT": "thread"},
    "interval = 100": {"PRETALLY_INTERVAL": "100"},
}
HOSTS, CPUS, PROCESSES_ON_A_HOST, CPUS_OF_A_PROCESS = 100, 256, 50, 16


def measure_recording(scratch: Path) -> None:
    heading(f"Recording `true`, as the first process of its tree, on {os.cpu_count()} CPUs")
    plain = {"PATH": os.environ["PATH"], "LD_PRELOAD": SHIM, "PRETALLY_DIR": str(scratch / "out"),
             "PRETALLY_EVENTS": "task-clock,page-faults,context-switches,cpu-migrations"}
    seconds = medians_in_turns({name: partial(time_command, ["true"], plain | settings)
                                for name, settings in SPLITS.items()}, 500)
    show("unsplit, with the process itself", f"{seconds['unsplit'] * 1000:.2f} ms")
    for name in list(SPLITS)[1:]:
        show(f"{name}, against unsplit", f"{seconds[name] / seconds['unsplit']:.2f} x")


def lines_of_host(number: int) -> Iterator[dict[str, object]]:
    host = f"n{number}"
    chooser = random.Random(number)
    for cpu in range(CPUS):
        caches = [{"level": level, "cpus": f"{cpu - cpu % size}-{cpu - cpu % size + size - 1}"}
                  for level, size in ((1, 2), (1, 2), (2, 8), (3, 32))]
        yield {"type": "topology", "host": host, "cpu": cpu, "socket": cpu // 128,
               "cluster": cpu // 8, "core": cpu // 2, "node": cpu // 64, "caches": caches}
    for pid in range(1, PROCESSES_ON_A_HOST + 1):
        owner = {"id": f"{number * PROCESSES_ON_A_HOST + pid:x}", "program": 0}
        yield {"type": "start", **owner, "version": 1, "pid": pid, "exe": "a", "host": host,
               "split": "cpu", "date_us": 1, "time_us": 1, "events": [{"event": "task-clock"}]}
        for place in [*chooser.sample(range(CPUS), CPUS_OF_A_PROCESS), None]:
            time_ns = 1000 * (CPUS_OF_A_PROCESS if place is None else 1)
            yield {"type": "reading", **owner, "reason": "exit", "time_us": 20, "cpu": place,
                   "counts": [{"event": "task-clock", "value": time_ns, "running_ns": time_ns,
                               "enabled_ns": 1000 * CPUS_OF_A_PROCESS}]}


def measure_reporting(scratch: Path) -> None:
    heading(f"Reporting {HOSTS * PROCESSES_ON_A_HOST:,} processes on {HOSTS} hosts of {CPUS} CPUs")
    records = scratch / "cluster.jsonl"
    with records.open("w") as file:
        for number in range(HOSTS):
            file.writelines(json.dumps(line) + "\n" for line in lines_of_host(number))
    report = [PRETALLY, "report", "--format=json", "--strict", str(records), "--by"]
    seconds = medians_in_turns({keys: partial(time_command, [*report, keys])
                                for keys in ("exe", "cluster", "core,cache,node")}, 5)
    show("--by exe", f"{seconds['exe'] * 1000:.0f} ms")
    for keys in "cluster", "core,cache,node":
        ratio = seconds[keys] / seconds["exe"]
        check(f"--by {keys}, against --by exe", f"{ratio:.1f} x", "at most 10 x", ratio <= 10)


if __name__ == "__main__":
    with scratch_folder() as folder:
        measure_recording(Path(folder))
        measure_reporting(Path(folder))
    finish()
