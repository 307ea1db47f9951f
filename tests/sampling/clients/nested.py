"""Spends its time in a function that another calls."""
import time


def inner():
    return sum(i * i for i in range(10000))


def outer():
    while time.process_time() < 0.3:
        inner()


outer()
