#!/usr/bin/env python3
"""Turns each of perf's own outputs into records, and checks that `report` gives it back."""
import itertools
import json
import re
import subprocess
import sys

import perf_lint

FORMATS = {"txt": "perf", "csv": "perf-csv", "json": "perf-json"}
EVENTS = [{"event": "task-clock"}, {"event": "page-faults"},
          {"event": "cycles", "status": "not supported"}]
NUMBER = re.compile(r" *(?<![\w.-])\d+\.(\d+)| *(?<![\w.-])\d+(?![\w.])")


def topology(cpu):
    return {"type": "topology", "host": "h", "cpu": cpu, "cluster": 65535, "core": cpu,
            "caches": [{"level": 3, "cpus": "0-1"}]}


def count_of(line):
    value = 0 if "<" in line["counter-value"] else float(line["counter-value"])
    running = int(line.get("event-runtime", 1 if "<" not in line["counter-value"] else 0))
    if line["unit"]:
        # The rate of the faults is finer than two decimals of the clock.
        value = running if abs(running / 1e6 - value) < 0.006 else value * 1e6
    return {"event": line["event"].split()[0], "value": round(value), "enabled_ns": running,
            "running_ns": running}


def added(counts, more):
    return [{key: value if key == "event" else value + other[key] for key, value in count.items()}
            for count, other in zip(counts, more)] if counts else more


def readings(lines, mode, elapsed_us):
    """Cumulative, with a line for each CPU before the totals."""
    totals, parts = [], {}
    groups = itertools.groupby(lines, lambda line: line.get("interval"))
    for number, (moment, group) in enumerate(groups, 1):
        is_last = moment == lines[-1].get("interval")
        reading = {"type": "reading", "id": "1", "program": 0,
                   "reason": "exit" if is_last else "interval",
                   "time_us": number * elapsed_us - (is_last and bool(moment))}
        rows = {}
        for line in group:
            if line["event"] != "cycles":
                rows.setdefault(line.get(mode), []).append(count_of(line))
        for cpu, counts in enumerate(rows.values()):
            totals = added(totals, counts)
            parts[cpu] = added(parts.get(cpu), counts)
            if mode:
                yield {**reading, "cpu": cpu, "counts": parts[cpu]}
        yield {**reading, "counts": totals}


def records(text, lines, modes, mode):
    clock = next(line for line in lines if line["metric-unit"] == "CPUs utilized")
    elapsed_us = round(count_of(clock)["value"] / 1000 / float(clock["metric-value"]))
    if "interval" in modes:
        elapsed_us = round(elapsed_us, -5)
    usage = {name + "_us": round(float(seconds) * 1e6) for name, seconds in
             zip(["user", "system"], re.findall(r"([\d.]+) seconds (?:user|sys)", text))}
    subject = re.search("'(.*)'", text)
    all_readings = list(readings(lines, mode, elapsed_us))
    all_readings[-1]["usage"] = usage
    start = {"type": "start", "id": "1", "program": 0, "version": 1, "run": "1", "host": "h",
             "split": "cpu", "interval_ms": elapsed_us // 1000, "epoch_us": 1, "date_us": 1,
             "time_us": 0, "pid": 1, "exe": "true", "events": EVENTS}
    run = {"type": "run", "run": "1", "args": [subject[1] if subject else ""]}
    return [start, *all_readings, topology(0), topology(1), run]


def layout(text):
    """What is left when each number is reduced to its decimals and, in columns, its width."""
    in_columns = "   " in text
    return NUMBER.sub(lambda n: f"<{len(n[0]) * in_columns}.{len(n[1] or '')}>", text)


def check(path):
    form, modes = perf_lint.describe(path)
    mode = next((name for name in modes if name == "cpu" or name in perf_lint.DOMAINS), None)
    with open(path, encoding="utf-8") as file:
        theirs = file.read()
    lines = perf_lint.parse(theirs, form, modes)
    ours = subprocess.run(
        ["pretally", "report", "--format", FORMATS[form], "--by",
         ",".join(modes).replace("default", "total"), "/dev/stdin"],
        input="".join(json.dumps(line) + "\n" for line in records(theirs, lines, modes, mode)),
        stdout=subprocess.PIPE, text=True, check=True).stdout
    if layout(ours) != layout(theirs):
        sys.exit(f"{path} has another layout:\n{theirs}\n{ours}")
    for our_line, line in zip(perf_lint.parse(ours, form, modes), lines):
        our_metric, metric = (float(it.pop("metric-value") or 0) for it in (our_line, line))
        for either in our_line, line:
            either.pop("interval", None)
        # The text has too few digits of the clock to give the same rate.
        tolerance = metric * 0.1 + 0.001 if form == "txt" else metric * 0.005
        if our_line != line or abs(our_metric - metric) > tolerance:
            sys.exit(f"{path} has other fields:\n{theirs}\n{ours}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        check(argument)
    print(len(sys.argv) - 1, "files")
