"""Small drivers for headless Chromium and Firefox, with the same methods. Neither goes online."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from itertools import count
from pathlib import Path

# Each key's code in Chromium, and its character in WebDriver.
KEYS = {"Enter": (13, "\ue006"), "Escape": (27, "\ue00c"), "ArrowLeft": (37, "\ue012")}
WATCH = "window.problems = [], addEventListener('error', (event) => problems.push(event.message))"


class Browser:
    @classmethod
    def program(cls):
        return next(filter(None, map(shutil.which, cls.PROGRAMS)), None)

    def open(self, path, width=1280, fragment="", height=900):
        self._resize(width, height)
        self._navigate("about:blank")
        self._navigate(path.as_uri() + fragment)
        assert self.run("document.querySelector('#about') !== null"), self._load_errors()
        self.run(WATCH)

    def _load_errors(self):
        return "the page's script did not finish"

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def box(self, selector):
        return self.run(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def press(self, selector, key="Enter"):
        """Work a control from the keyboard."""
        self.run(f"document.querySelector({selector!r}).focus()")
        self._key(key)
        self.settle()

    def search(self, text):
        self.run("search.focus(), search.select()")
        self._type(text)

    def tap(self, selector, across):
        """Touch an element, at a fraction of its width."""
        self.run(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        self.settle()
        box = self.box(selector)
        self._touch(int(box["x"] + across * box["width"]), int(box["y"] + box["height"] / 2))
        self.settle()

    def settle(self):
        self.run("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


class Chromium(Browser):
    """Speaks the DevTools protocol over a pipe."""

    PROGRAMS = "chromium", "chromium-browser"
    FLAGS = (
        "--headless",
        "--disable-gpu",
        "--disable-lcd-text",
        "--hide-scrollbars",
        "--no-first-run",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--remote-debugging-pipe",
    )

    def __init__(self, profile):
        flags = [*self.FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads commands from descriptor 3 and answers on descriptor 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self._process = subprocess.Popen(
            [*shell, self.program(), *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._ids, self._unread, self._session, self._events = count(1), b"", {}, []
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime":
            self._call(f"{domain}.enable")

    def close(self):
        self._process.communicate(timeout=30)

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1()
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, self._unread = self._unread.split(b"\0", 1)
        self._events.append(json.loads(message))
        return self._events[-1]

    def _call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != request["id"]:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def _seen(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def _load_errors(self):
        return self._seen("Runtime.exceptionThrown")

    def _resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **size)

    def _navigate(self, url):
        self._events.clear()
        self._call("Page.navigate", url=url)
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def run(self, script):
        options = {"returnByValue": True, "awaitPromise": True}
        answer = self._call("Runtime.evaluate", expression=script, **options)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def _key(self, name):
        key = {"key": name, "windowsVirtualKeyCode": KEYS[name][0]}
        self._call("Input.dispatchKeyEvent", type="keyDown", text="\r" * (name == "Enter"), **key)
        self._call("Input.dispatchKeyEvent", type="keyUp", **key)

    def _type(self, text):
        self._call("Input.insertText", text=text)

    def _touch(self, x, y):
        self._call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
        self._call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def a4(self):
        pdf = self._call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        return base64.b64decode(pdf["data"])

    def screenshot(self):
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])


class Firefox(Browser):
    """Speaks Marionette, on the local port that this Firefox picks."""

    PROGRAMS = "firefox-esr", "firefox"
    PREFERENCES = (
        ("marionette.port", 0),
        ("network.dns.disabled", True),
        ("network.proxy.type", 0),
        ("fission.autostart", False),
        ("dom.ipc.processPrelaunch.enabled", False),
        ("focusmanager.testmode", True),
    )

    def __init__(self, profile):
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in self.PREFERENCES)
        Path(profile, "user.js").write_text("".join(lines))
        self._process = subprocess.Popen(
            [self.program(), "--headless", "--marionette", "--no-remote", "--profile", profile],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"HOME": str(profile)},
        )
        port, deadline = Path(profile, "MarionetteActivePort"), time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self._process.kill()
                raise RuntimeError("Firefox did not start")
            time.sleep(0.05)
        with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
            self._stream = connection.makefile("rwb")
        self._ids, self._size = count(1), None
        self._receive()
        self._call("NewSession")

    def close(self):
        self._stream.close()
        self._process.terminate()
        self._process.wait(timeout=30)

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)) != b":":
            assert digit, "Firefox has ended"
            length += digit
        return json.loads(self._stream.read(int(length)))

    def _call(self, command, **params):
        request = json.dumps([0, next(self._ids), f"WebDriver:{command}", params]).encode()
        self._stream.write(b"%d:%s" % (len(request), request))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def _resize(self, width, height):
        if self._size != (width, height):
            self._size = width, height
            self._call("SetWindowRect", width=width, height=height)

    def _navigate(self, url):
        self._call("Navigate", url=url)

    def run(self, script):
        return self._call("ExecuteScript", script=f"return ({script})", args=[])["value"]

    def _act(self, kind, actions, **more):
        self._call(
            "PerformActions", actions=[{"type": kind, "id": kind, "actions": actions, **more}]
        )

    def _key(self, name):
        self._type(KEYS[name][1])

    def _type(self, text):
        self._act(
            "key", [{"type": kind, "value": c} for c in text for kind in ("keyDown", "keyUp")]
        )

    def _touch(self, x, y):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        actions = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        self._act("pointer", actions, parameters={"pointerType": "touch"})

    def a4(self):
        pdf = self._call("Print", page={"width": 21.0, "height": 29.7}, background=True)
        return base64.b64decode(pdf["value"])

    def screenshot(self):
        return base64.b64decode(self._call("TakeScreenshot", full=False)["value"])
