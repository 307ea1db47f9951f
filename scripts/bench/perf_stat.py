"""What `pretally stat` costs beside `perf stat`, around a command that does nothing."""

import functools
import os
import shutil
import subprocess
import sys

from lib import harness

TURNS = 100
MODES: dict[str, list[str]] = {
    "the default events": [],
    "CSV of two events": ["-x,", "-e", "task-clock,page-faults"],
    "ten repeats": ["-r", "10"],
}
SYSTEM_WIDE_MODES = {
    "-a -A": ["-a", "-A"],
    "-a --per-core": ["-a", "--per-core"],
}


def compare(name: str, flags: list[str], output: str) -> None:
    arguments = ["stat", *flags, "-o", output, "--", "true"]
    medians = harness.medians_in_turns(
        {tool: functools.partial(harness.time_command, [tool, *arguments])
         for tool in (harness.PRETALLY, "perf")}, TURNS)
    ratio = medians[harness.PRETALLY] / medians["perf"]
    harness.show(f"{name}: perf", f"{medians['perf'] * 1000:.1f} ms")
    harness.check(f"{name}: ours, as a share of perf's", f"{ratio:.2f}", "below 1", ratio < 1)


def main() -> None:
    if not shutil.which("perf"):
        sys.exit("perf is missing; install linux-perf")
    version = subprocess.run(["perf", "--version"], capture_output=True, text=True, check=True)
    harness.heading(f"stat around `true`, beside {version.stdout.strip()}")
    with harness.scratch_folder() as folder:
        for name, flags in (MODES | SYSTEM_WIDE_MODES if os.geteuid() == 0 else MODES).items():
            compare(name, flags, os.path.join(folder, "counts"))
    if os.geteuid() != 0:
        harness.show("the modes with -a", "they take root")
    harness.finish()


if __name__ == "__main__":
    main()
