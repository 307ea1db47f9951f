"""What the benchmarks of sampling share."""

import json
import subprocess
from pathlib import Path
from typing import Any

from .harness import PRETALLY

# We and perf take the same interrupts, so only noise lies between the workloads.
NOISE = 0.01


def perf_record(scratch: Path, rate: int, *flags: str) -> list[str]:
    """Its default event falls back as ours does. The flags spare it work that we do not do."""
    return ["perf", "record", "-q", "--no-buildid-cache", "--no-bpf-event", "-F", str(rate),
            *flags, "-o", str(scratch / "perf.data"), "--"]


def report_on(folder: Path, key: str) -> Any:
    command = [PRETALLY, "report", "--format=json", "--by", key, str(folder)]
    return json.loads(subprocess.check_output(command))
