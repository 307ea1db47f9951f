"""What one of libpfm4's names adds to each process, with and without `run` or `env`."""

import os
import subprocess
from functools import partial

from lib import harness

# The same counter by perf's name, and by a name that only libpfm4 knows.
GENERIC = "page-faults"
NATIVE = "PERF_COUNT_SW_PAGE_FAULTS"
TRUE = "/bin/true"
PROCESSES = 200
MOST_SHARE = 0.1


def from_env(folder: str, event: str) -> dict[str, str]:
    command = [harness.PRETALLY, "env", "--format", "plain", "-o", folder, "-e", event]
    lines = subprocess.check_output(command, text=True).splitlines()
    return {**os.environ, **dict(line.split("=", 1) for line in lines)}


def bare(folder: str, event: str) -> dict[str, str]:
    return {**os.environ, "LD_PRELOAD": harness.SHIM, "PRETALLY_DIR": folder,
            "PRETALLY_EVENTS": event}


def time_under_run(folder: str, event: str) -> float:
    """Seconds for each process of a shell loop, with a share of the one lookup."""
    loop = f"i=0; while [ $((i += 1)) -le {PROCESSES} ]; do {TRUE}; done"
    command = [harness.PRETALLY, "run", "-q", "--append", "-o", folder, "-e", event]
    return harness.time_command([*command, "sh", "-c", loop]) / PROCESSES


def main() -> None:
    with harness.scratch_folder() as folder:
        seconds = harness.medians_in_turns(
            {f"{way} {event}": partial(harness.time_command, [TRUE], variables(folder, event))
             for way, variables in (("bare", bare), ("env", from_env))
             for event in (GENERIC, NATIVE)}, turns=300)
        seconds |= harness.medians_in_turns(
            {f"run {event}": partial(time_under_run, folder, event)
             for event in (GENERIC, NATIVE)}, turns=15)
    added = {way: seconds[f"{way} {NATIVE}"] - seconds[f"{way} {GENERIC}"]
             for way in ("bare", "env", "run")}

    harness.heading("What a libpfm4 name adds to a process, over perf's name for the same event")
    harness.show("bare LD_PRELOAD, where the process looks it up", f"{added['bare'] * 1e3:.3f} ms")
    for way in ("env", "run"):
        harness.check(f"under pretally {way}", f"{added[way] * 1e3:.3f} ms",
                      f"at most {MOST_SHARE:.0%} of that", added[way] <= MOST_SHARE * added["bare"])
    harness.finish()


if __name__ == "__main__":
    main()
