"""What sampling costs beside `perf record`, and what it costs while it is off.

ONLY=flat or ONLY=stacks runs one half.
"""

import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from lib.harness import (BUILD, PRETALLY, ROOT, SHIM, check, compile_c, finish, heading,
                         is_chosen, median_ratio, medians_in_turns, scratch_folder, show,
                         time_command)
from lib.samplers import NOISE, perf_record, report_on
from lib.stack_costs import measure_stacks

PLAIN = {"PATH": os.environ["PATH"]}
CPUS = min(len(os.sched_getaffinity(0)), 64)
# Many short turns, since a machine's speed drifts by more than sampling costs.
MILLIONS_OF_STEPS = 60
TURNS = 60
SAMPLER_SOURCES = "shim/sampling/% shim/jit/%"


def preloaded(folder: Path, shim: str = SHIM, **settings: str) -> dict[str, str]:
    named = {f"PRETALLY_{name.upper()}": value for name, value in settings.items()}
    return {**PLAIN, "LD_PRELOAD": shim, "PRETALLY_DIR": str(folder), **named}


def samples_in_work(folder: Path) -> int:
    top = report_on(folder, "symbol")["rows"][0]
    if top["key"]["symbol"] != "work":
        sys.exit(f"expected the samples of work() in {folder}")
    return int(top["samples"])


def samples_of_perf(scratch: Path) -> int:
    command = ["perf", "script", "-F", "ip", "-i", str(scratch / "perf.data")]
    return subprocess.check_output(command).count(b"\n")


def measure_slowdown(scratch: Path, threads: int) -> None:
    program = [str(scratch / "work"), str(threads), str(MILLIONS_OF_STEPS)]
    bare, under_run = scratch / f"bare{threads}", scratch / f"run{threads}"
    peers: dict[str, tuple[list[str], dict[str, str]]] = {
        "none": ([], PLAIN),
        "LD_PRELOAD": ([], preloaded(bare, sample="on")),
        "pretally run": ([PRETALLY, "run", "-q", "--sample", "-o", str(under_run), "--"], PLAIN),
        "perf record": (perf_record(scratch, 1000), PLAIN),
    }
    loops: dict[str, list[float]] = {name: [] for name in peers}
    wholes: dict[str, list[float]] = {name: [] for name in peers}

    def take_turn(name: str) -> float:
        launcher, environment = peers[name]
        started = time.perf_counter()
        printed = subprocess.check_output([*launcher, *program], env=environment,
                                          stderr=subprocess.DEVNULL)
        wholes[name].append(time.perf_counter() - started)
        loops[name].append(float(printed))
        return wholes[name][-1]

    seconds = medians_in_turns({name: partial(take_turn, name) for name in peers}, TURNS)

    heading(f"A CPU-bound program at 1 kHz, {threads} thread{'s' * (threads > 1)}")
    show("not sampled, it takes", f"{seconds['none']:.3f} s")
    for name in list(peers)[1:]:
        slower = median_ratio(loops[name], loops["none"])[0] - 1
        show(f"{name}: its loop, the whole command",
             f"{slower:+.1%}, {(seconds[name] - seconds['none']) * 1e3:+.0f} ms")
    counts = [samples_in_work(bare) // (TURNS + 1), samples_in_work(under_run),
              samples_of_perf(scratch)]
    check("samples in a turn: LD_PRELOAD, run, perf record", ", ".join(map(str, counts)),
          "alike, to within a half", max(counts) <= 1.5 * min(counts))
    ratio, figure = median_ratio(loops["LD_PRELOAD"], loops["perf record"])
    check("the loop: pretally / perf record", figure, f"at most 1x, to within {NOISE:.0%}",
          ratio <= 1 + NOISE)
    ratio, figure = median_ratio(wholes["pretally run"], wholes["perf record"])
    check("the whole command: pretally run / perf record", figure, "at most 1x", ratio <= 1)


def build_without_sampler() -> str:
    folder = BUILD / "without-sampler"
    sources = (f"$(filter-out {SAMPLER_SOURCES},$(wildcard shim/*/*.c) "
               "$(CORE_SOURCES)) scripts/bench/programs/no_sampler.c")
    subprocess.run(["make", "-s", "-C", ROOT, "shim", f"O={folder}", f"SHIM_SOURCES={sources}"],
                   check=True)
    return str(folder / "libpretally.so")


def measure_short_process(scratch: Path) -> None:
    program = [compile_c("scripts/bench/programs/nothing.c", scratch / "nothing")]
    without = shutil.copy(build_without_sampler(), scratch / "lacks.so")
    whole = shutil.copy(SHIM, scratch / "whole.so")
    folder = scratch / "short"
    # As in a build, another process keeps the events in use.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=preloaded(folder, sample="on")):
        times = medians_in_turns({
            "none": partial(time_command, program, PLAIN),
            "without": partial(time_command, program, preloaded(folder, str(without))),
            "off": partial(time_command, program, preloaded(folder, str(whole))),
        }, 2000)
        on = medians_in_turns({
            "none": partial(time_command, program, PLAIN),
            "on": partial(time_command, program, preloaded(folder, sample="on")),
        }, 200)
    heading("Time added to one short process")
    show("by a shim that is built without the sampler",
         f"{(times['without'] - times['none']) * 1e3:.3f} ms")
    show("with sampling off", f"{(times['off'] - times['none']) * 1e3:.3f} ms")
    show("with sampling on", f"{(on['on'] - on['none']) * 1e3:.3f} ms")
    ratio = times["off"] / times["without"]
    check("the process: sampling off / no sampler", f"{ratio:.3f}x",
          f"at most 1x, to within {2 * NOISE:.0%}", ratio <= 1 + 2 * NOISE)


def measure_long_run(scratch: Path) -> None:
    rate, peaks = 20000, {}
    for length in (4, 40):
        program = [str(scratch / "work"), str(CPUS), str(MILLIONS_OF_STEPS * length)]
        folder = scratch / f"length{length}"
        time_command(program, preloaded(folder, sample="on", sample_rate=str(rate)))
        peaks[length] = report_on(folder, "total")["total"]["usage"]["peak_rss_bytes"]
    samples = report_on(folder, "symbol")["total"]["samples"]
    time_command([*perf_record(scratch, rate), *program], PLAIN)
    perf_report = ["perf", "report", "-q", "--stdio", "-i", str(scratch / "perf.data")]
    times = medians_in_turns({
        "pretally": partial(time_command, [PRETALLY, "report", "--by", "symbol", str(folder)]),
        "perf": partial(time_command, [*perf_report, "--sort", "symbol"]),
    }, 5)

    heading(f"A run of {samples:,} samples")
    size = sum(file.stat().st_size for file in folder.iterdir())
    perf_size = (scratch / "perf.data").stat().st_size
    show("bytes for a sample: pretally, perf",
         f"{size / samples:.0f}, {perf_size / samples_of_perf(scratch):.0f}")
    show("report --by symbol, perf report", f"{times['pretally']:.2f} s, {times['perf']:.2f} s")
    ratio = peaks[40] / peaks[4]
    check("peak memory / that of a tenth of the run", f"{ratio:.2f}x", "at most 1.1x", ratio <= 1.1)


def main() -> None:
    with scratch_folder() as name:
        scratch = Path(name)
        compile_c("scripts/bench/programs/fixed_work.c", scratch / "work", "-g", "-pthread")
        if is_chosen("== flat profiles"):
            for threads in sorted({1, CPUS}):
                measure_slowdown(scratch, threads)
            measure_short_process(scratch)
            measure_long_run(scratch)
        if is_chosen("== call stacks"):
            measure_stacks(scratch, scratch / "work")
    finish()


main()
