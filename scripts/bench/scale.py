"""`report` and `merge` on many process files: beside cat, jq and DuckDB, and as the files grow."""

import functools
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

from lib import harness

FEW, MANY, MOST = 20_000, 100_000, 1_000_000
TMPFS_BYTES_FOR_A_FILE = 6000
# Eight events that open anywhere make the records as long as the default ones are with a PMU.
EVENTS = (
    "task-clock,page-faults,context-switches,cpu-migrations,"
    "cpu-clock,minor-faults,major-faults,alignment-faults"
)
STARTERS: dict[str, list[str]] = {
    "one program in each": [],
    "a fork and an exec in each": ["/bin/bash", "-c", '"$@"; :', "bash"],
}
JQ_SUM = """reduce (inputs | select(.type == "reading") | .counts[]
                    | select(.event | startswith("page-faults")) | .value) as $n (0; . + $n)"""
DUCKDB_SUM = """SELECT sum(c.value) FROM (SELECT unnest(counts) AS c FROM read_json('*.jsonl',
    format = 'newline_delimited', columns = {counts: 'STRUCT(event VARCHAR, value BIGINT)[]'}))
    WHERE c.event LIKE 'page-faults%'"""


def record_template(folder: Path, starter: list[str]) -> str:
    """A real record, with %-fields for what differs between the processes of a job."""
    settings = {"PRETALLY_DIR": str(folder), "PRETALLY_EVENTS": EVENTS, "PMI_RANK": "0"}
    command = ["/bin/true", "-O2", "-g", "-Wall", "-Iinclude", "-c", "src/module/file.c"]
    subprocess.run(starter + command, env={"LD_PRELOAD": harness.SHIM, **settings}, check=True)
    text = next(text for text in map(Path.read_text, folder.iterdir()) if '"exe":"true"' in text)
    text = re.sub(r'"parent":"\w+",', "", text.replace("%", "%%"))
    for pattern, field in [
        (r'"id":"\w+"', '"id":"%(id)016x"'),
        (r'"pid":\d+', '"parent":"%(parent)016x","pid":%(pid)d'),
        (r'"exe":"true"', '"exe":"%(exe)s"'),
        (r'"host":"[^"]*"', '"host":"%(host)s"'),
        (r'"PMI_RANK":"0"', '"PMI_RANK":"%(rank)d"'),
        (r'"date_us":\d+', '"date_us":%(date)d'),
        (r'"value":\d+', '"value":%(value)d'),
    ]:
        text, count = re.subn(pattern, field, text)
        if count == 0:
            sys.exit(f"the shim's record has no {pattern}: are counters permitted here?")
    return text


def write_job(folder: Path, template: str, count: int) -> int:
    """Writes `count` files, and a list of their names beside them. Returns the page faults."""
    folder.mkdir()
    numbers = random.Random(count)
    descriptor = os.open(folder, os.O_PATH)
    faults, parent = 0, 1
    programs = template.count('"type":"start"')
    with open(f"{folder}.names", "w") as names:
        for pid in range(count):
            own, value = numbers.getrandbits(64), numbers.getrandbits(24)
            rank = pid // 8 % 4096
            exe, host = f"step{value % 40}", f"node{rank // 64:03}"
            fields = {"id": own, "parent": parent, "pid": pid, "exe": exe, "host": host}
            fields.update(rank=rank, date=1_700_000_000_000_000 + pid * 200, value=value)
            name = f"{exe}.{host}.{pid}.jsonl"
            file = os.open(name, os.O_WRONLY | os.O_CREAT, 0o644, dir_fd=descriptor)
            os.write(file, (template % fields).encode())
            os.close(file)
            print(name, file=names)
            faults += value * programs
            parent = own if pid % 8 == 0 else parent
    os.close(descriptor)
    return faults


def report(folder: Path) -> list[str]:
    return [harness.PRETALLY, "report", "--format", "json", str(folder)]


def merge(folder: Path) -> list[str]:
    return [harness.PRETALLY, "merge", "-o", "-", str(folder)]


def require_sum(name: str, found: int, expected: int) -> None:
    if found != expected:
        sys.exit(f"{name} sums {found} page faults, and the files hold {expected}")


def run_once(command: list[str], faults: int | None = None) -> tuple[float, float]:
    """Seconds and peak MiB. With `faults`, the command is a report, and its sum is checked too."""
    output = subprocess.DEVNULL if faults is None else subprocess.PIPE
    timed = ["time", "-f", "%e %M", *command]
    result = subprocess.run(timed, stdout=output, stderr=subprocess.PIPE, check=True)
    if faults is not None:
        events = json.loads(result.stdout)["total"]["events"]
        event = events.get("page-faults") or events["page-faults:u"]
        require_sum("report", event["value"], faults)
    seconds, kib = result.stderr.split()[-2:]
    return float(seconds), int(kib) / 1024


def time_commands(commands: dict[str, list[str]], turns: int) -> dict[str, float]:
    peers = {name: functools.partial(harness.time_command, commands[name]) for name in commands}
    return harness.medians_in_turns(peers, turns)


def beside_peers(folder: Path, template: str, kind: str) -> None:
    harness.heading(f"{FEW:,} files in tmpfs, {kind}, {len(os.sched_getaffinity(0))} CPUs")
    faults = write_job(folder, template, FEW)
    os.chdir(folder)
    # cat is handed the names, while the others have to list the folder.
    cat = ["xargs", "-s", "1000000", "-a", f"{folder}.names", "cat"]
    summers = {"jq": ["sh", "-c", 'exec jq -n "$0" *.jsonl', JQ_SUM]}
    if shutil.which("duckdb"):
        summers["DuckDB"] = ["duckdb", "-noheader", "-list", "-c", DUCKDB_SUM]
    else:
        harness.show("DuckDB", "not installed")
    for name, command in summers.items():
        require_sum(name, int(subprocess.check_output(command)), faults)
    seconds = time_commands({"cat": cat, "report": report(folder), "merge": merge(folder)}, 15)
    seconds |= time_commands(summers, 1)
    os.chdir(harness.ROOT)
    for name, taken in seconds.items():
        harness.show(f"{name}, {taken / seconds['cat']:.1f}x cat", f"{taken * 1000:,.0f} ms")
    ratio = seconds["report"] / seconds["cat"]
    harness.check("report against cat", f"{ratio:.2f}x", "at most 3x", ratio <= 3)
    peak = run_once(report(folder), faults)[1]
    harness.check("report's peak memory", f"{peak:.0f} MiB", "under 64 MiB", peak < 64)


def as_files_grow(scratch: Path, template: str, kind: str) -> None:
    harness.heading(f"From {MANY:,} to {MOST:,} files, {kind}")
    needed = (MANY + MOST) * TMPFS_BYTES_FOR_A_FILE
    room = os.statvfs(scratch)
    if room.f_bavail * room.f_frsize < needed or room.f_favail < MANY + MOST:
        harness.check("room in tmpfs", "too little", f"{needed / 2**30:.1f} GiB", False)
        return
    many, most = scratch / "many", scratch / "most"
    write_job(many, template, MANY)
    faults = write_job(most, template, MOST)
    for name, command, known in ("report", report, faults), ("merge", merge, None):
        seconds = time_commands({"many": command(many)}, 3)
        seconds["most"], peak = run_once(command(most), known)
        harness.show(f"{name}, {MANY:,} files", f"{seconds['many']:.2f} s")
        harness.show(f"{name}, {MOST:,} files", f"{seconds['most']:.2f} s")
        growth = (seconds["most"] / MOST) / (seconds["many"] / MANY)
        harness.check(f"{name}'s time for each file", f"{growth:.2f}x", "under 1.5x", growth < 1.5)
        harness.check(f"{name}'s peak memory", f"{peak:.0f} MiB", "under 1 GiB", peak < 1024)


def main() -> None:
    for kind, starter in STARTERS.items():
        with harness.scratch_folder() as name:
            scratch = Path(name)
            template = record_template(scratch / "template", starter)
            beside_peers(scratch / "few", template, kind)
            as_files_grow(scratch, template, kind)
    harness.finish()


if __name__ == "__main__":
    main()
