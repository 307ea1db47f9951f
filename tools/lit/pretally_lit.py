"""A module for LLVM's test-suite that puts each benchmark's counters into lit's results.

`pretally lit BUILD` makes the build's lit.local.cfg call enable().
"""

import json
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from typing import Any

from litsupport import modules, shellcommand  # type: ignore

NAME = "pretally"
SUM_SCRIPT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "pretally_lit_sum.py")
# Old .test files prepare their input in RUN lines.
NOT_BENCHMARKS = {"cd", "cp", "rm"}

modules.modules[NAME] = sys.modules[__name__]
_warned: set[str] = set()


@dataclass
class Choices:
    """It travels to lit's workers with the config, and so makes them import this module."""

    tool: str
    events: str
    simulates: bool


def enable(config: Any, lit_config: Any, tool: str) -> None:
    params = lit_config.params
    place = params.get("pretally", "on")
    if place not in ("on", "off", "inside"):
        lit_config.fatal(f"--param pretally={place}: it must be on, off or inside")
    if place == "off":
        return
    if getattr(config, "remote_host", ""):
        lit_config.fatal("pretally cannot count on a remote host; use --param pretally=off")
    events = params.get("pretally_events") or params.get("perf_profile_events") or ""
    simulate = params.get("pretally_simulate", "off")
    if simulate not in ("on", "off"):
        lit_config.fatal(f"--param pretally_simulate={simulate}: it must be on or off")
    config.pretally = Choices(tool, events, simulate == "on")
    # Each module wraps the command that those before it have made.
    outer = {"timeit", "run_under"} if place == "inside" else {"timeit"}
    names = config.test_modules
    first = next((index for index, name in enumerate(names) if name in outer), len(names))
    names.insert(first, NAME)


def _counted(context: Any, line: str, folder: str) -> str:
    choices: Choices = context.config.pretally
    options = ["run", "--quiet", "--append", "--dir", folder, "--test", context.test.getFullName()]
    if choices.events:
        options += ["--events", choices.events]
    if choices.simulates:
        options += ["--simulate"]
    command = shellcommand.parse(line)
    command.wrap(choices.tool, [*options, "--"])
    return str(command.toCommandline())


def _collect(context: Any, path: str) -> dict[str, float]:
    with open(path, encoding="utf-8") as file:
        summary = json.load(file)
    for event, status in summary["absent"].items():
        if context.config.pretally.events and event not in _warned:
            _warned.add(event)
            context.litConfig.warning(f"pretally: {event} is {status}, and has no metric")
    return dict(summary["metrics"])


def mutatePlan(context: Any, plan: Any) -> None:
    if not plan.runscript:
        return
    folder = context.tmpBase + ".pretally"
    shutil.rmtree(folder, ignore_errors=True)
    programs = [shellcommand.parse(line).executable for line in context.parsed_runscript]
    plan.runscript = [
        line if program in NOT_BENCHMARKS else _counted(context, line, folder)
        for line, program in zip(plan.runscript, programs)
    ]
    # lit only logs a collector's failure, so the step that can fail is part of the verification.
    summary = folder + ".json"
    words = [sys.executable, SUM_SCRIPT, context.config.pretally.tool, folder, summary, *programs]
    plan.verifyscript = [*plan.verifyscript, shlex.join(words)]
    plan.metric_collectors.append(lambda context: _collect(context, summary))
