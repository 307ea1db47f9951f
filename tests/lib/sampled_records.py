"""Writes records whose samples fall at random among made-up functions.

usage: sampled_records.py [OPTION]... [CALLER;]...[MODULE/]NAME=MS...
Each repeat is one process that spends those milliseconds in each function. The name "?" has no
symbol, and "-" is system time, which gets no samples. With any callers, there are stacks.
"""

import argparse
import json
import random
import re

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--repeats", type=int, default=8)
parser.add_argument("--event", default="cpu-clock:u")
parser.add_argument("--lost", type=int, default=0, help="samples, in each repeat")
parser.add_argument("functions", nargs="+")
options = parser.parse_args()
numbers = random.Random(options.seed)
pairs = [function.rsplit("=", 1) for function in options.functions]
stacks = [re.split(r";(?=[\w<])", name) for name, _ in pairs]
names, times = [stack[-1] for stack in stacks], [float(time) for _, time in pairs]
# Far apart, as in different binaries. A function's line is the low half of its address.
addresses = [f"{0x100001000 * (index + 1):x}" for index in range(len(names))]
sampled = [(name, address) for name, address in zip(names, addresses) if name != "-"]
# Each stack has frames of its own: [name, address, distance to its caller].
frames: list[tuple[str, str, int]] = []
stack_numbers = {}
for stack, address in zip(stacks, addresses):
    frames += [(caller, f"{int(address, 16) + depth + 1:x}", min(depth, 1))
               for depth, caller in enumerate(stack[:-1])]
    stack_numbers[address] = len(frames) if stack[:-1] else 0
sampled += [(name, address) for name, address, _ in frames]
weight = 10**6 if "clock" in options.event else 3 * 10**6


def place(name, address):
    module, _, symbol = (name if "/" in name else f"app/{name}").partition("/")
    line = int(address[-8:], 16)
    named = {} if symbol == "?" else {"symbol": symbol, "file": "a.c", "line": line}
    return {**named, "module": module, "at": [[address, 0, 10**9]]}


for repeat in range(1, options.repeats + 1):
    ms = round(sum(times) * numbers.gauss(1, 0.005))
    taken = [address for address in numbers.choices(addresses, times, k=ms)
             if names[addresses.index(address)] != "-"]
    system_us = round(1000 * ms * dict(zip(names, times)).get("-", 0) / sum(times))
    counts = [{"event": "instructions", "value": round(sum(times) * 10**6),
               "enabled_ns": 5, "running_ns": 5}]
    for line in [
        {"type": "start", "version": 1, "run": "1", "repeat": repeat * (options.repeats > 1),
         "pid": repeat, "exe": "app", "host": "alpha", "date_us": 10**15 + repeat * 10**9,
         "time_us": 0, "events": [{"event": "instructions"}],
         "usage": {"user_us": 0, "system_us": 0}},
        {"type": "sampling", "event": options.event, "rate_hz": 1000,
         **({"stacks": "unwound"} if frames else {})},
        *[{"type": "frames", "first": 1, "addresses": [address for _, address, _ in frames],
           "callers": [distance for _, _, distance in frames]}] * bool(frames),
        {"type": "samples", "cpu": 0, "time_us": 0, "lost": options.lost, "addresses": taken,
         "after_us": [1000] * len(taken), "tids": [repeat] * len(taken),
         "periods": [weight] * len(taken),
         **({"stacks": [stack_numbers[address] for address in taken]} if frames else {})},
        {"type": "names", "places": [place(*function) for function in sampled]},
        {"type": "reading", "reason": "exit", "status": 0, "time_us": ms * 1000, "counts": counts,
         "usage": {"user_us": ms * 1000 - system_us, "system_us": system_us}},
    ]:
        print(json.dumps({"type": line["type"], "id": f"{repeat:016x}", "program": 0, **line}))
