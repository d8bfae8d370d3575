"""Drives Firefox through WebDriver BiDi, which is built into it. Playwright needs its own build."""

import json
import os
import re
import socket
import subprocess
from contextlib import contextmanager

from processes import until
from websockets.sync.client import connect

KEYS = {"Enter": "\ue006", "Control": "\ue009", "Alt": "\ue00a"}
KEYS |= {"ArrowRight": "\ue014", "ArrowDown": "\ue015"}

_TURNED_OFF = (
    "app.normandy.enabled",
    "app.update.auto",
    "browser.chrome.site_icons",  # the pages forbid icons, and the refusal is logged as an error
    "browser.newtabpage.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.systemAddon.update.enabled",
    "extensions.update.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "network.proxy.allow_bypass",
    "network.proxy.failover_direct",
    "toolkit.telemetry.enabled",
)


def _preferences(dead_end):
    """Whatever is not turned off has no DNS, and a proxy that refuses. 127.0.0.1 needs neither."""
    values = dict.fromkeys(_TURNED_OFF, False) | {
        "app.update.disabledForTesting": True,
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "network.proxy.type": 1,
    }
    for kind in "http", "ssl":
        values |= {f"network.proxy.{kind}": "127.0.0.1", f"network.proxy.{kind}_port": dead_end}
    return "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in values.items())


@contextmanager
def firefox(program, folder):
    """A tab of a new Firefox, which keeps all its files in this folder."""
    log = folder / "firefox.log"
    with socket.socket() as dead_end, log.open("w") as stream:
        dead_end.bind(("127.0.0.1", 0))  # and never listens
        (folder / "user.js").write_text(_preferences(dead_end.getsockname()[1]))
        flags = "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", folder
        env = os.environ | {"HOME": str(folder), "MOZ_CRASHREPORTER_DISABLE": "1"}
        process = subprocess.Popen([program, *flags], stdout=stream, stderr=stream, env=env)
        try:
            until(lambda: "BiDi listening" in log.read_text() or process.poll() is not None)
            found = re.search(r"ws://127\.0\.0\.1:\d+", log.read_text())
            assert found, log.read_text()
            with connect(f"{found[0]}/session", proxy=None, open_timeout=120) as connection:
                yield Tab(connection)
        finally:
            process.kill()
            process.wait()


class Tab:
    def __init__(self, connection):
        self._connection, self.faults = connection, []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._id = self._send("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 800}
        self._send("browsingContext.setViewport", context=self._id, viewport=size)

    def _send(self, method, **params):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self._connection.recv(120)))["type"] == "event":
            if reply["params"]["type"] == "javascript":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._id, url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self._id, wait="complete")

    def evaluate(self, expression):
        script = f"JSON.stringify(({expression}) ?? null)"
        target = {"context": self._id}
        reply = self._send("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def on_all(self, selector, function):
        return self.evaluate(f"({function})([...document.querySelectorAll({selector!r})])")

    def texts(self, selector):
        """Of the elements that are on show."""
        shown = "all => all.filter((e) => e.checkVisibility()).map((e) => e.textContent)"
        return self.on_all(selector, shown)

    def click(self, selector):
        x, y = self.on_all(
            selector,
            """([first]) => {
                first.scrollIntoView({ block: "center" });
                const { x, y, width, height } = first.getBoundingClientRect();
                return [x + width / 2, y + height / 2].map(Math.floor);
            }""",
        )
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": x, "y": y}, *presses)

    def press(self, chord):
        keys = [KEYS.get(key, key) for key in chord.split("+")]
        downs = ({"type": "keyDown", "value": key} for key in keys)
        self._act("key", *downs, *({"type": "keyUp", "value": key} for key in reversed(keys)))

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._id, actions=[source])
