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

import pytest

# Each key's code in Chromium, and its character in WebDriver.
KEYS = {
    "Enter": (13, "\ue006"),
    "Escape": (27, "\ue00c"),
    "ArrowLeft": (37, "\ue012"),
    "Tab": (9, "\ue004"),
    " ": (32, " "),
}
SAVED = ".csv", ".svg", ".png", ".toml"
WATCH = "window.problems = [], addEventListener('error', (event) => problems.push(event.message))"


class Browser:
    @classmethod
    def program(cls):
        return next(filter(None, map(shutil.which, cls.PROGRAMS)), None)

    def open(self, path, width=1280, fragment="", height=900):
        self._resize(width, height)
        self._navigate("about:blank")
        self._navigate(path.as_uri() + fragment)
        self._await_script()

    def reload(self):
        self._reload()
        self._await_script()

    def _await_script(self):
        self.until("document.querySelector('#about') !== null")
        self.run(WATCH)

    def until(self, script, seconds=30):
        """The script's value, once it has one."""
        deadline = time.monotonic() + seconds
        while not (value := self.run(script)):
            assert time.monotonic() < deadline, script
            assert not self._errors()
            time.sleep(0.01)
        return value

    def _errors(self):
        return []

    def back(self):
        wait = "addEventListener('popstate', () => done(), {once: true})"
        self.run(f"new Promise(done => ({wait}, history.back()))")
        self.settle()

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def box(self, selector):
        return self.run(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def press(self, selector, key="Enter"):
        """Work a control from the keyboard."""
        self.run(f"document.querySelector({selector!r}).focus()")
        self.key(key)

    def key(self, name):
        self._key(name)
        self.settle()

    def search(self, text, selector="#search"):
        self.run(
            f"(input => (input.focus(), input.select()))(document.querySelector({selector!r}))"
        )
        self._type(text)

    def point(self, selector, across=0.5):
        """A place in an element, at a fraction of its width, once it is in sight."""
        self.run(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        self.settle()
        box = self.box(selector)
        return int(box["x"] + across * box["width"]), int(box["y"] + box["height"] / 2)

    def tap(self, selector, across=0.5):
        self._touch(*self.point(selector, across))
        self.settle()

    def click(self, selector, across=0.5, count=1):
        place = self.point(selector, across)
        self.drag(place, place, count)

    def drag(self, start, end, count=1):
        self._mouse(start, end, count)
        self.settle()

    def downloaded(self, selector):
        """The name and the content of the file that a control saves."""
        self.press(selector)
        deadline = time.monotonic() + 30
        while True:
            files = list(self._downloads.iterdir())
            if len(files) == 1 and files[0].suffix in SAVED and files[0].stat().st_size:
                content = files[0].read_bytes()
                files[0].unlink()
                return files[0].name, content
            assert time.monotonic() < deadline, files
            time.sleep(0.02)

    def pasted(self):
        """What the clipboard holds."""
        area = "Object.assign(document.createElement('textarea'), {id: 'pasted'})"
        self.run(f"(document.querySelector('dialog[open]') ?? document.body).append({area})")
        self.run("document.getElementById('pasted').focus()")
        self._paste()
        text = self.until("document.getElementById('pasted').value")
        self.run("document.getElementById('pasted').remove()")
        return text

    def in_sight(self, selector):
        return 0 <= self.box(selector)["top"] < self.run("innerHeight")

    def printed(self):
        if not shutil.which("pdftotext"):
            pytest.skip("pdftotext is not on PATH")
        command = ["pdftotext", "-layout", "-", "-"]
        return subprocess.run(
            command, input=self.a4(), capture_output=True, check=True
        ).stdout.decode()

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
        self._downloads = Path(profile, "downloads")
        self._downloads.mkdir()
        self._call(
            "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self._downloads)
        )
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime":
            self._call(f"{domain}.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)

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

    def _errors(self):
        return self._seen("Runtime.exceptionThrown")

    def _resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **size)

    def _navigate(self, url):
        self._load("Page.navigate", url=url)

    def _reload(self):
        self._load("Page.reload")

    def _load(self, method, **params):
        self._events.clear()
        self._call(method, **params)
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def run(self, script):
        options = {"returnByValue": True, "awaitPromise": True}
        answer = self._call("Runtime.evaluate", expression=script, **options)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def _key(self, name):
        key = {"key": name, "windowsVirtualKeyCode": KEYS[name][0]}
        text = {"Enter": "\r", " ": " "}.get(name, "")
        self._call("Input.dispatchKeyEvent", type="keyDown", text=text, **key)
        self._call("Input.dispatchKeyEvent", type="keyUp", **key)

    def _paste(self):
        self._call("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
        self._call("Input.dispatchKeyEvent", type="keyUp")

    def _mouse(self, start, end, count):
        for click in range(1, count + 1):
            steps = ("Moved", start), ("Pressed", start), ("Moved", end), ("Released", end)
            for place, (kind, (x, y)) in enumerate(steps):
                held = {"button": "left", "clickCount": click} if place else {}
                self._call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **held)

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
        ("browser.download.folderList", 2),
        ("browser.download.alwaysOpenPanel", False),
        ("browser.download.viewableInternally.enabledTypes", ""),
    )

    def __init__(self, profile):
        self._downloads = Path(profile, "downloads")
        self._downloads.mkdir()
        settings = *self.PREFERENCES, ("browser.download.dir", str(self._downloads))
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings)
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

    def _reload(self):
        self._call("Refresh")

    def run(self, script):
        return self._call("ExecuteScript", script=f"return ({script})", args=[])["value"]

    def _act(self, kind, actions, **more):
        source = {"type": kind, "id": f"{kind} {more}", "actions": actions, **more}
        self._call("PerformActions", actions=[source])

    def _paste(self):
        keys = ("keyDown", "\ue009"), ("keyDown", "v"), ("keyUp", "v"), ("keyUp", "\ue009")
        self._act("key", [{"type": kind, "value": value} for kind, value in keys])

    def _mouse(self, start, end, count):
        to_start, to_end = ({"type": "pointerMove", "x": x, "y": y} for x, y in (start, end))
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [to_start, *[down, *[to_end] * (start != end), up] * count])
        # Or else the next click would count as one more of these.
        self._call("ReleaseActions")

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
