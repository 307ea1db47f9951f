"""The memory that `compare` takes for each test of a large suite, recorded with -r 5.

Some tests are worse, so that the search for their causes is measured too.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from lib.harness import PRETALLY, check, finish, heading, scratch_folder

RECORDED_TESTS, COPIES = 100, 200
TESTS = RECORDED_TESTS * COPIES
MOST_KIB = 8
# Eight events that open anywhere make the records as large as the default ones are with a PMU.
EVENTS = (
    "task-clock,page-faults,context-switches,cpu-migrations,"
    "cpu-clock,minor-faults,major-faults,alignment-faults"
)
RUNNER = """
import os
for test in range({count}):
    name = f"tests/test_module.py::test_COPY_case_{{test}}"
    command = "/bin/true", ["true", name], {{**os.environ, "PRETALLY_TEST": name}}
    {step}
"""
STEPS = {
    "in one process, as under pytest":
        "for phase in 'setup', 'call', 'teardown': "
        "os.environ['PYTEST_CURRENT_TEST'] = f'{name} ({phase})'",
    "each a spawned process": "os.waitpid(os.posix_spawn(*command), 0)",
    "each a fork and an exec, as under CTest": "os.spawnve(os.P_WAIT, *command)",
}


def record(folder: Path, step: str) -> list[str]:
    (folder / "runner.py").write_text(RUNNER.format(count=RECORDED_TESTS, step=step))
    subprocess.run([PRETALLY, "run", "-q", "-r", "5", "-e", EVENTS, "-o", "records", "--",
                    sys.executable, "-S", "runner.py"], cwd=folder, check=True)
    merged = subprocess.check_output([PRETALLY, "merge", "-o", "-", "records"], cwd=folder)
    return merged.decode().splitlines(keepends=True)


def write_copies(path: Path, lines: list[str], copies: int, is_worse: bool) -> None:
    """Each copy has its own process ids and test names, and all belong to one run."""
    template = re.sub(r'("(?:id|parent)":")\w{4}', r"\1COPY",
                      "".join(line for line in lines if '"id":' in line))
    worse = re.sub(r'("page-faults[:u]*","value":\d+)', r"\g<1>00", template)
    with path.open("w") as file:
        file.writelines(line for line in lines if '"id":' not in line)
        for copy in range(copies):
            text = worse if is_worse and copy == 0 else template
            file.write(text.replace("COPY", f"{copy:04}"))


def peak_kib(folder: Path, lines: list[str], copies: int) -> int:
    base, new, tests = folder / "base", folder / "new", copies * RECORDED_TESTS
    write_copies(base, lines, copies, False)
    write_copies(new, lines, copies, True)
    command = ["time", "-f", "%M", PRETALLY, "compare", "--format=json", str(base), str(new)]
    result = subprocess.run(command, capture_output=True, check=False)
    changes = json.loads(result.stdout)["changes"]
    judged = {change["key"]["test"] for change in changes if change["verdict"] == "same"} - {None}
    if len(judged) != tests or "causes" not in changes[0]:
        sys.exit(f"compare judged {len(judged)} tests of {tests}, and the worst is {changes[0]}")
    return int(result.stderr.split()[-1])


def main() -> None:
    heading(f"compare's peak memory for each test, from {RECORDED_TESTS} to {TESTS:,}, with -r 5")
    for kind, step in STEPS.items():
        with scratch_folder() as scratch:
            lines = record(Path(scratch), step)
            few, many = (peak_kib(Path(scratch), lines, copies) for copies in (1, COPIES))
        each = (many - few) / (TESTS - RECORDED_TESTS)
        check(kind, f"{each:.1f} KiB", f"under {MOST_KIB} KiB", each < MOST_KIB)
    finish()


if __name__ == "__main__":
    main()
