#!/usr/bin/env python3
"""Checks that a file has the fields, keys and types of perf stat's text, CSV or JSON."""
import argparse
import json
import re
import sys

INTEGER = r"\d+"
HUNDREDTHS = r"\d+\.\d\d"
UNIT = "[A-Za-z]*"
SECOND_METRIC = "stalled cycles per insn"
ABSENT = "<not counted>|<not supported>"
DOMAINS = {
    "core": r"S\d+-D\d+-C\d+",
    "cache": r"S\d+-D\d+-L\d-ID(?:\d+|-1)",
    "cluster": r"S\d+-D\d+-CLS\d+",
    "die": r"S\d+-D\d+",
    "socket": r"S\d+",
    "node": r"N\d+",
}
LEADS = {"interval": r"\d+\.\d{9}", "thread": r".+-\d+", "cpu": r"CPU\d+", **DOMAINS}
JSON_NUMBERS = {"interval", "aggregate-number", "counters", "variance", "event-runtime",
                "pcnt-running"}
CSV_BEFORE_METRIC = ["counter-value", "unit", "event", "event-runtime", "pcnt-running"]
TEXT_FRAME = re.compile(
    r" Performance counter stats for .*'.*'( \(\d+ runs\))?:"
    r"| +\d+\.\d{9} seconds (time elapsed|user|sys)"
    r"| +[\d.]+ \+- [\d.]+ seconds time elapsed(  \( \+- *[\d.]+% \))?")


class Mistake(Exception):
    pass


def leading_fields(modes, number="aggregate-number"):
    fields = {mode: pattern for mode, pattern in LEADS.items() if mode in modes}
    return {**fields, number: INTEGER} if DOMAINS.keys() & fields else fields


def check_fields(found, expected):
    if list(found) != list(expected):
        raise Mistake(f"has the keys {list(found)}, not {list(expected)}")
    for name, pattern in expected.items():
        if not re.fullmatch(pattern, found[name]):
            raise Mistake(f"has {found[name]!r} for {name}")
    return found


def split_csv(line, separator):
    """Nothing is quoted, and only an event's terms, between slashes, may hold the separator."""
    hidden = re.sub(r"[\w.-]+/[^/ ]*/", lambda terms: terms[0].replace(separator, "\0"), line)
    return [field.replace("\0", separator) for field in hidden.split(separator)]


def parse_csv(line, modes, separator=","):
    expected = {
        **leading_fields(modes),
        "counter-value": f"{INTEGER}|{HUNDREDTHS}|{ABSENT}", "unit": UNIT, "event": r"\S.*",
        **({"variance": HUNDREDTHS + "%"} if "repeat" in modes else {}),
        "event-runtime": INTEGER, "pcnt-running": HUNDREDTHS,
        "metric-value": r"(\d+\.\d+)?", "metric-unit": r"(\D.*)?",
    }
    if line.endswith(SECOND_METRIC):
        expected = {**leading_fields(modes), **dict.fromkeys(CSV_BEFORE_METRIC, ""),
                    "metric-value": HUNDREDTHS, "metric-unit": SECOND_METRIC}
    fields = split_csv(line, separator)
    if len(fields) != len(expected):
        raise Mistake(f"has {len(fields)} fields, not {len(expected)}")
    return check_fields(dict(zip(expected, fields)), expected)


class Number(str):
    """As it was written."""


def parse_json(line, modes, newer=False):
    try:
        found = json.loads(line, parse_int=Number, parse_float=Number)
    except ValueError as error:
        raise Mistake(f"is not JSON: {error}")
    if not isinstance(found, dict):
        raise Mistake("is not an object")
    for name, value in found.items():
        if type(value) is not (Number if name in JSON_NUMBERS else str):
            raise Mistake(f"has the wrong type for {name}")
    found.pop("metricgroup", None)
    expected = {
        **leading_fields(modes, "counters" if newer else "aggregate-number"),
        **({"cpu": INTEGER} if "cpu" in modes else {}),
    }
    if found.get("metric-unit") != SECOND_METRIC:
        expected.update({
            "counter-value": rf"\d+\.\d{{6}}|{ABSENT}", "unit": UNIT, "event": r"\S.*",
            **({"variance": HUNDREDTHS} if "repeat" in modes else {}),
            "event-runtime": INTEGER, "pcnt-running": HUNDREDTHS})
    if not newer or "metric-value" in found:
        expected.update({"metric-value": r"\d+\.\d{6}", "metric-unit": ".+" if newer else ".*"})
    return check_fields(found, expected)


def parse_text(line, modes):
    if TEXT_FRAME.fullmatch(line):
        return None
    leads = leading_fields(modes)
    match = re.fullmatch(
        " *" + "".join(f"({pattern}) +" for pattern in leads.values())
        + ("()()()" if SECOND_METRIC in line else
           rf"({INTEGER}|{HUNDREDTHS}|{ABSENT}) ({UNIT}) +(\S+(?: \[\w+\])?) +")
        + r"(?:# +(\d+\.\d+)[% ]? (\S.*?) *)?"
        + rf"(?:  \( \+- *({HUNDREDTHS})% \))?(?:  \(({HUNDREDTHS})%\))?", line)
    if not match:
        raise Mistake("is no line of counts")
    names = [*leads, "counter-value", "unit", "event", "metric-value", "metric-unit", "variance",
             "pcnt-running"]
    return {name: (value or "").strip() for name, value in zip(names, match.groups())}


def parse(text, form, modes, separator=","):
    """The lines of counts, each as a dict of strings with JSON's keys."""
    parsers = {
        "txt": lambda line: parse_text(line, modes),
        "csv": lambda line: parse_csv(line, modes, separator),
        "json": lambda line: parse_json(line, modes),
        "newer": lambda line: parse_json(line, modes, newer=True),
    }
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        is_comment = form in ("txt", "csv") and line.startswith("#")
        try:
            lines.append(parsers[form](line) if line and not is_comment else None)
        except Mistake as mistake:
            raise Mistake(f"line {number} {mistake}: {line}")
    if not any(lines):
        raise Mistake("no counts")
    return [line for line in lines if line]


def main():
    parser = argparse.ArgumentParser(description=__doc__ + " Prints the lines as a JSON array.")
    parser.add_argument("--separator", default=",")
    parser.add_argument("files", nargs="+", metavar="MODE-MODE.{txt,csv,json,newer}",
                        help="the modes are repeat, " + ", ".join(LEADS))
    arguments = parser.parse_args()
    for path in arguments.files:
        form, modes = describe(path)
        try:
            with open(path, encoding="utf-8") as file:
                print(json.dumps(parse(file.read(), form, modes, arguments.separator)))
        except Mistake as mistake:
            sys.exit(f"{path}: {mistake}")


def describe(path):
    name, form = path.rsplit("/", 1)[-1].rsplit(".", 1)
    return form, name.replace("noaggr", "cpu").split("-")


if __name__ == "__main__":
    main()
