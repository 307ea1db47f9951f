"""Opens a page in headless Chromium, and prints the value of each step as a line of JSON.

usage: browser.py [--dark] [--size WxH] [--screenshot PNG] PAGE STEP...
A step is JavaScript, or "mouse SELECTOR X [TO_X]" to hover or drag at fractions of a width.
It fails if the page reports an error, opens a dialog, or asks for any other file.
"""

import argparse
import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HELPERS = """
var one = selector => document.querySelector(selector);
var all = selector => [...document.querySelectorAll(selector)];
var texts = selector => all(selector).map(element => element.textContent);
var click = (selector, text) => all(selector).find(found => found.textContent === text).click();
var type = (selector, text) => {
    one(selector).value = text;
    one(selector).dispatchEvent(new Event("input"));
};
var frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-extensions --remote-debugging-pipe
    --no-proxy-server"""
NO_NAME_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND"
TROUBLE = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")


class Browser:
    """Speaks the DevTools protocol over descriptors 3 and 4, so no port is opened."""

    def __init__(self, profile):
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        flags = FLAGS.split() + [NO_NAME_LOOKUPS] + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 <&- >&2', "sh", program, *flags,
             f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": profile})
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += self.process.stdout.read1() or sys.exit("the browser has ended")
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") in TROUBLE or "error" in message:
            sys.exit(f"the page is in trouble: {message}")
        self.events.append(message)
        return message

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, page, width=1280, height=900, dark=False):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.events.clear()
        self.call("Page.navigate", url=Path(page).resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.evaluate(HELPERS)

    def evaluate(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def mouse(self, selector, *fractions):
        box = self.evaluate(f"""one({json.dumps(selector)}).scrollIntoView({{block: "center"}});
            frame().then(() => one({json.dumps(selector)}).getBoundingClientRect().toJSON())""")
        kinds = ["Moved"] if len(fractions) == 1 else ["Pressed", "Moved", "Released"]
        for kind, fraction in zip(kinds, [*fractions, fractions[-1]]):
            self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", button="left",
                      x=box["x"] + float(fraction) * box["width"], y=box["y"] + box["height"] / 2)

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def run_steps(browser, options):
    browser.open(options.page, *map(int, options.size.split("x")), options.dark)
    for step in options.steps:
        if step.startswith("mouse "):
            browser.mouse(*step.split()[1:])
        elif (value := browser.evaluate(step)) is not None:
            print(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    if options.screenshot:
        picture = browser.call("Page.captureScreenshot")["data"]
        Path(options.screenshot).write_bytes(base64.b64decode(picture))
    requests = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    if len(requests) != 1:
        sys.exit(f"the page asked for {requests}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--size", default="1280x900")
    parser.add_argument("--screenshot")
    parser.add_argument("page")
    parser.add_argument("steps", nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            run_steps(browser, options)
        finally:
            browser.close()


if __name__ == "__main__":
    main()
