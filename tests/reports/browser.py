"""Opens a page in headless Chromium, and prints the value of each step as a line of JSON.

usage: browser.py [--dark] [--size WxH] PAGE STEP...
A step is JavaScript, or one of these:
    mouse SELECTOR X [TO_X]   hovers, or drags, at fractions of its width
    tap SELECTOR X            the same with a finger
    keys [Shift+]KEY...       presses each
    reload                    once the page has written its address
    size WxH                  changes the window
    screenshot PNG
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
var pick = (selector, value) => {
    one(selector).value = value;
    one(selector).dispatchEvent(new Event("change"));
};
var back = () => new Promise(done => {
    addEventListener("popstate", () => done(), {once: true});
    history.back();
});
var settled = () => new Promise(done => setTimeout(done, 400));
var frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-extensions --remote-debugging-pipe
    --no-proxy-server"""
NO_NAME_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND"
SHIFT = 8
KEY_CODES = {"Tab": 9, "Enter": 13}  # the keys on which the browser itself must act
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

    def size(self, words: str) -> None:
        width, height = map(int, words.split("x"))
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=width < 500)

    def open(self, page: str, dark: bool) -> None:
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.load("Page.navigate", url=Path(page).resolve().as_uri())

    def reload(self) -> None:
        self.evaluate("settled()")
        self.check_requests()
        self.load("Page.reload")

    def check_requests(self) -> None:
        requests = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        if len(requests) != 1:
            sys.exit(f"the page asked for {requests}")

    def load(self, method: str, **params: str) -> None:
        self.events.clear()
        self.call(method, **params)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.evaluate(HELPERS)

    def evaluate(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def box_of(self, selector: str) -> dict[str, float]:
        box: dict[str, float] = self.evaluate(
            f"""one({json.dumps(selector)}).scrollIntoView({{block: "center"}});
            frame().then(() => one({json.dumps(selector)}).getBoundingClientRect().toJSON())""")
        return box

    def tap(self, selector: str, fraction: str) -> None:
        box = self.box_of(selector)
        point = {"x": box["x"] + float(fraction) * box["width"], "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.evaluate("frame().then(frame)")

    def keys(self, *presses: str) -> None:
        for press in presses:
            key = press.removeprefix("Shift+")
            named = {"key": key, "modifiers": SHIFT * (key != press),
                     "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"),
                      **named)
            self.call("Input.dispatchKeyEvent", type="keyUp", **named)
        self.evaluate("frame()")

    def screenshot(self, file: str) -> None:
        self.evaluate("frame().then(frame)")
        Path(file).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def mouse(self, selector, *fractions):
        box = self.box_of(selector)
        kinds = ["Moved"] if len(fractions) == 1 else ["Pressed", "Moved", "Released"]
        for kind, fraction in zip(kinds, [*fractions, fractions[-1]]):
            self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", button="left", clickCount=1,
                      x=box["x"] + float(fraction) * box["width"], y=box["y"] + box["height"] / 2)

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def run_steps(browser, options):
    browser.size(options.size)
    browser.open(options.page, options.dark)
    for step in options.steps:
        action, *words = step.split()
        if action in ("mouse", "tap", "keys", "reload", "size", "screenshot"):
            getattr(browser, action)(*words)
        elif (value := browser.evaluate(step)) is not None:
            print(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    browser.check_requests()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--size", default="1280x900")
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
