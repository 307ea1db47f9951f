#!/usr/bin/python3
"""Runs parts of CPython's and GLib's own test suites with and without the shim.

Every test must have the same result both ways; the status is 1 if one does not. PRETALLY_*
variables apply to the runs with the shim. Tests that use the network are left out. Started by
root, it runs the suites as the user nobody, since some tests count on being refused a write.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ.get("BUILD", Path(__file__).resolve().parents[1] / "build")).resolve()
GLIB_FOLDER = Path("/usr/libexec/installed-tests/glib")
NETWORK_TESTS = ["*Sendfile*", "*Socket*", "*socket*"]
LONGEST_PART_SECONDS = 1200
# Some tests of both suites depend on timing, so a part that differs is run again.
TRIES = 3
NOBODY = 65534

Results = dict[str, str]


@dataclass
class CPythonPart:
    name: str
    only: tuple[str, ...] = ()

    def command(self) -> list[str]:
        filters = [f"--match={pattern}" for pattern in self.only]
        filters += [f"--ignore={pattern}" for pattern in NETWORK_TESTS]
        return ["/usr/bin/python3", "-m", "test", "--junit-xml=results.xml", *filters, self.name]

    def results(self, folder: Path) -> Results:
        if not (folder / "results.xml").exists():
            return {}
        return {
            case.attrib["name"]: next(
                (part.tag for part in case if part.tag in ("failure", "error", "skipped")), "ok"
            )
            for case in ElementTree.parse(folder / "results.xml").iter("testcase")
        }


@dataclass
class GLibPart:
    name: str

    def command(self) -> list[str]:
        return [str(GLIB_FOLDER / self.name), "--tap", "--keep-going"]

    def results(self, folder: Path) -> Results:
        tap = (folder / "output").read_text(errors="replace")
        return {
            name: "skipped" if skip else verdict
            for verdict, name, skip in re.findall(r"^(ok|not ok) \d+ (\S+)( # SKIP)?", tap, re.M)
        }


Part = CPythonPart | GLibPart

CPYTHON_MODULES = """subprocess signal os threading posix faulthandler fcntl resource fork1 wait3
    wait4 threadsignals popen pty thread select atexit"""
# Not fileutils, which tries to make folders in /usr.
GLIB_PROGRAMS = """gsubprocess spawn-singlethread spawn-multithreaded spawn-path-search spawn-test
    unix thread private once environment mappedfile mainloop"""

ALL_PARTS: list[Part] = [
    *(CPythonPart(f"test_{name}") for name in CPYTHON_MODULES.split()),
    *(GLibPart(name) for name in GLIB_PROGRAMS.split()),
]
QUICK_PARTS: list[Part] = [
    CPythonPart("test_subprocess", ("*.POSIXProcessTestCase.test_*_fds*", "*_env", "*abort")),
    CPythonPart("test_signal", ("PosixTests", "RaiseSignalTest")),
    CPythonPart("test_os", ("ExecTests", "FDInheritanceTests", "TestInvalidFD", "ForkTests")),
    CPythonPart("test_threading", ("*after_fork*",)),
    GLibPart("spawn-singlethread"),
    GLibPart("spawn-path-search"),
    GLibPart("environment"),
]


def run(part: Part, scratch: Path, **variables: str) -> Results:
    """Each test's result, and the status of the whole."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    variables.update(HOME=str(folder), TMPDIR=str(folder), GIO_USE_VFS="local", PATH=os.defpath)
    with open(folder / "output", "wb") as output:
        try:
            status = subprocess.run(
                part.command(),
                cwd=folder,
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                timeout=LONGEST_PART_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            return {"(status)": "no end"}
    return {**part.results(folder), "(status)": str(status)}


def count_processes(scratch: Path, records: Path) -> tuple[int, int]:
    command = [str(scratch / "pretally"), "report", "--format=json", str(records)]
    processes = json.loads(subprocess.check_output(command))["processes"]
    return processes["total"], processes["incomplete"]


def compare(part: Part, scratch: Path) -> bool:
    """Prints the part's row, and below it each difference."""
    notes = []
    for attempt in range(1, TRIES + 1):
        records = scratch / f"records.{part.name}.{attempt}"
        plain = run(part, scratch)
        if "ok" not in plain.values():
            sys.exit(f"no test of {part.name} passes even without the shim; "
                     "install the packages in scripts/packages/safety.txt")
        counted = run(
            part, scratch, LD_PRELOAD=str(scratch / "libpretally.so"), PRETALLY_DIR=str(records)
        )
        differing = [name for name in plain | counted if plain.get(name) != counted.get(name)]
        notes += [
            f"    try {attempt}: {name}: {plain.get(name)} without the shim, "
            f"{counted.get(name)} with it"
            for name in differing
        ]
        if not differing:
            break
    if plain["(status)"] != "0":
        notes.append(f"    even without the shim, its status is {plain['(status)']}")
    passed = list(counted.values()).count("ok")
    processes, incomplete = count_processes(scratch, records)
    row = (len(plain) - 1, passed, len(differing), processes, incomplete)
    print(f"{part.name:22}" + "".join(f"{cell:>12}" for cell in row), *notes, sep="\n", flush=True)
    return not differing


def main() -> int:
    names = [part.name for part in ALL_PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few seconds' worth")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {' '.join(names)}")
    options = parser.parse_args()
    parts = QUICK_PARTS if options.quick else ALL_PARTS
    for name in set(options.parts) - {part.name for part in parts}:
        parser.error(f"there is no part {name}; --help lists them")
    headings = ("tests", "passed", "differ", "processes", "incomplete")
    print(f"{'part':22}" + "".join(f"{heading:>12}" for heading in headings), flush=True)
    with tempfile.TemporaryDirectory(prefix="pretally-suites-") as scratch:
        # The build may be out of that user's reach.
        for name in ("libpretally.so", "pretally"):
            Path(shutil.copy(BUILD / name, scratch)).chmod(0o755)
        if os.geteuid() == 0:
            os.chown(scratch, NOBODY, NOBODY)
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        chosen = [part for part in parts if part.name in (options.parts or names)]
        return 0 if all([compare(part, Path(scratch)) for part in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
