"""`report --by symbol` and `merge` on 3 million samples, beside the release of commit cea5cf9."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from lib.harness import (BUILD, PRETALLY, ROOT, SHIM, check, finish, heading, medians_in_turns,
                         scratch_folder, show, time_command)

RELEASE = "cea5cf9"
SAMPLES = 3_000_000
MOST_MIB = 64
TURNS = 3
# An interpreter spreads its samples over thousands of addresses, as large programs do.
PYTHON = "/usr/bin/python3"
WORK = """
import json, re, time
while time.process_time() < 0.5:
    text = json.dumps([{"key": key, "text": str(key / 7)} for key in range(300)])
    sorted(re.findall(r"\\w+", text) + [str(item) for item in json.loads(text)])
"""

Line = dict[str, Any]


def build_release() -> str:
    folder = BUILD / "release"
    if not folder.exists():
        sources = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
        folder.mkdir()
        subprocess.run(["tar", "-x", "-C", folder], input=sources, check=True)
    subprocess.run(["make", "-s", "-j2", "-C", folder, "O=build", "build/pretally"], check=True)
    return str(folder / "build/pretally")


def record_template(folder: Path) -> list[Line]:
    settings = {"PRETALLY_DIR": str(folder), "PRETALLY_SAMPLE": "cpu-clock:u",
                "PRETALLY_SAMPLE_RATE": "10000"}
    subprocess.run([PYTHON, "-c", WORK], env={"LD_PRELOAD": SHIM, **settings}, check=True)
    record, = folder.iterdir()
    return [json.loads(line) for line in record.read_text().splitlines()]


def count_samples(lines: list[Line]) -> int:
    return sum(len(line["addresses"]) for line in lines if line["type"] == "samples")


def lengthened(template: list[Line], copies: int) -> list[Line]:
    """The process takes its samples over and over."""
    start, end = template[0], template[-1]
    length_us = end["time_us"] - start["time_us"]
    again = [{**line, "time_us": line["time_us"] + copy * length_us}
             for copy in range(1, copies) for line in template if line["type"] == "samples"]
    return [*template[:-1], *again, {**end, "time_us": start["time_us"] + copies * length_us}]


def write_job(folder: Path, lines: list[Line], processes: int) -> None:
    folder.mkdir()
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    for process in range(1, processes + 1):
        (folder / f"{process}.jsonl").write_text(text.replace(lines[0]["id"], f"{process:016x}"))


def cpu_seconds(command: list[str], peaks_mib: list[float]) -> float:
    """CPU time, which a busy machine moves far less than wall time. Adds to `peaks_mib`."""
    result = subprocess.run(["time", "-f", "%U %S %M", *command], stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, check=True)
    user, system, kib = map(float, result.stderr.split()[-3:])
    peaks_mib.append(kib / 1024)
    return user + system


def rows_by_symbol(tool: str, path: Path) -> list[tuple[Any, int, int]]:
    report = subprocess.check_output([tool, "report", "--by=symbol", "--format=json", path])
    return [(row["key"], row["samples"], row["weight"]) for row in json.loads(report)["rows"]]


def measure(folder: Path, samples: int, release: str) -> None:
    merged = folder.with_suffix(".jsonl")
    time_command([PRETALLY, "merge", "-o", str(merged), str(folder)])
    rows = rows_by_symbol(release, folder)
    if sum(count for _, count, _ in rows) != samples or any(
            rows_by_symbol(PRETALLY, path) != rows for path in (folder, merged)):
        sys.exit(f"the reports on {folder} differ from the release's, or lack samples")
    for name, words in {"report": ["report", "--by=symbol", str(folder)],
                        "merge": ["merge", "-o", os.devnull, str(folder)],
                        "report, once merged": ["report", "--by=symbol", str(merged)]}.items():
        peaks: dict[str, list[float]] = {PRETALLY: [], release: []}
        seconds = medians_in_turns({tool: partial(cpu_seconds, [tool, *words], peaks[tool])
                                    for tool in peaks}, TURNS)
        ratio, peak = seconds[PRETALLY] / seconds[release], max(peaks[PRETALLY])
        show(f"{name}: the release", f"{seconds[release]:.2f} s, {max(peaks[release]):.0f} MiB")
        check(f"{name}: CPU time / the release's", f"{ratio:.2f}x", "at most 1x", ratio <= 1)
        check(f"{name}: peak memory", f"{peak:.0f} MiB", f"under {MOST_MIB} MiB", peak < MOST_MIB)


def main() -> None:
    release = build_release()
    with scratch_folder() as name:
        scratch = Path(name)
        template = record_template(scratch / "template")
        copies = -(-SAMPLES // count_samples(template))
        samples = copies * count_samples(template)
        for lines, processes in (lengthened(template, copies), 1), (template, copies):
            heading(f"{samples:,} samples in {processes} process{'es' * (processes > 1)}")
            write_job(scratch / str(processes), lines, processes)
            measure(scratch / str(processes), samples, release)
    finish()


main()
