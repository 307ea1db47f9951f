"""Steps of ordinary Python work, for the suite that pytest runs."""

import json
import random
import re
import sys
import time
from typing import Callable

TEXT = " ".join(f"word{number} {number * 7}" for number in range(100))
NUMBERS = random.Random(1).sample(range(10**6), 400)
TABLE = bytes(range(256)) * (4 << 12)
_place = 1


def encode() -> None:
    json.loads(json.dumps([{"key": key, "text": str(key)} for key in range(40)]))


def match() -> None:
    re.findall(r"\w+(\d) (\d+)", TEXT)


def sort() -> None:
    sorted(NUMBERS, key=str)


def chase() -> None:
    global _place
    for _ in range(300):
        _place = (_place * 1103515245 + 12345 + TABLE[_place]) % len(TABLE)


STEPS: dict[str, Callable[[], None]] = {
    step.__name__: step for step in (encode, match, sort, chase)}


def work(kind: str, steps: int) -> None:
    step = STEPS[kind]
    for _ in range(steps):
        step()


if __name__ == "__main__":
    started = time.process_time()
    work(sys.argv[1], int(sys.argv[2]))
    print(time.process_time() - started)
