"""What it costs a program to start another test or phase with setenv()."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Mapping

from lib.harness import (SHIM, check, compile_c, finish, heading, medians_in_turns, scratch_folder,
                         show)

SWITCHES = 2000
TURNS = 40
# The shim looks through the whole environment, so it has the size of a CI job's.
PLAIN = {f"VARIABLE_{number}": "value" for number in range(100)}


def microseconds(program: str, variable: str, environment: Mapping[str, str]) -> float:
    return 1e6 * float(subprocess.check_output([program, variable, str(SWITCHES)], env=environment))


def preloaded(program: str, variable: str, folder: Path, readings: int) -> float:
    environment = {**PLAIN, "LD_PRELOAD": SHIM, "PRETALLY_DIR": str(folder)}
    figure = microseconds(program, variable, environment)
    if sum(path.read_text().count('"test change"') for path in folder.iterdir()) != readings:
        sys.exit(f"expected {readings} readings for changes of {variable}")
    shutil.rmtree(folder)
    return figure


def main() -> None:
    with scratch_folder() as scratch:
        program = compile_c("scripts/bench/programs/switches.c", Path(scratch, "switches"))
        folder = Path(scratch, "records")
        costs = medians_in_turns({
            "plain": partial(microseconds, program, "PRETALLY_TEST", PLAIN),
            "other": partial(preloaded, program, "OTHER", folder, 0),
            "switch": partial(preloaded, program, "PRETALLY_TEST", folder, SWITCHES),
        }, TURNS)
    heading("One call of setenv, with the default events and 100 variables")
    show("without the shim", f"{costs['plain']:.2f} µs")
    show("with it, for a variable that names no test", f"{costs['other']:.2f} µs")
    check("with it, for a change of test", f"{costs['switch']:.2f} µs", "under 30 µs",
          costs["switch"] < 30)
    show("the same, against the call without the shim", f"{costs['switch'] / costs['plain']:.0f}x")
    finish()


if __name__ == "__main__":
    main()
