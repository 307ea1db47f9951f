"""Sums the counts of one benchmark, less those of a run_under wrapper. Fails if there are none.

usage: pretally_lit_sum.py PRETALLY FOLDER SUMMARY PROGRAM...
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Line = dict[str, Any]


def read_lines(folder: Path) -> list[Line]:
    files = [path.read_bytes() for path in folder.glob("*")]
    return [json.loads(line) for file in files for line in file.splitlines()]


def benchmark_lines(lines: list[Line], names: set[str]) -> list[Line]:
    """The lines of the named programs and all that they became or started."""
    starts = [line for line in lines if line["type"] == "start"]
    first_programs: dict[str, int] = {}
    for start in sorted(starts, key=lambda start: (start["time_us"], start["program"])):
        if start["exe"] in names or start.get("parent") in first_programs:
            first_programs.setdefault(start["id"], start["program"])
    return [
        line
        for line in lines
        if line.get("id") in first_programs and line.get("program", 0) >= first_programs[line["id"]]
    ]


def total_of(tool: str, lines: list[Line]) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
        file.flush()
        command = [tool, "report", "--by", "total", "--format", "json", file.name]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def summarise(tool: str, folder: Path, programs: list[str]) -> dict[str, Any]:
    lines = read_lines(folder)
    if not any(line["type"] == "start" for line in lines):
        sys.exit(f"pretally measured nothing: no records in {folder}; check include and exclude")
    # An emulator runs the benchmark inside itself, and then it is all that there is to count.
    own = benchmark_lines(lines, {os.path.basename(program) for program in programs}) or lines
    report = total_of(tool, own)
    total = report["total"]
    notes = "".join(f"\n  {note['text']}" for note in report["notes"])
    if total["processes"]["incomplete"]:
        sys.exit(
            f"pretally measured only part of the benchmark:{notes}\n"
            "for a static benchmark with run_under, try --param pretally=inside"
        )
    events = total["events"]
    counts = {name: event["value"] for name, event in events.items() if event["value"] is not None}
    if not counts:
        sys.exit(
            f"pretally measured nothing:{notes}\n"
            "name other events with --param pretally_events=..., or see `pretally doctor`"
        )
    absent = {name: event["status"] for name, event in events.items() if name not in counts}
    peak = total["usage"]["peak_rss_bytes"]
    usage = {} if peak is None else {"peak_rss_bytes": peak}
    return {"metrics": {**counts, **total["metrics"], **usage}, "absent": absent}


if __name__ == "__main__":
    summary = summarise(sys.argv[1], Path(sys.argv[2]), sys.argv[4:])
    Path(sys.argv[3]).write_text(json.dumps(summary), encoding="utf-8")
