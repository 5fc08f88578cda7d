"""A real `lodemap dashboard`, and a tab of Chromium on it."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

PATIENCE_MS = 60_000


class Dashboard:
    def __init__(self, process):
        self.process = process
        self.url = json.loads(process.stdout.readline())["url"]
        parts = urlsplit(self.url)
        self.port, self.origin = parts.port, f"http://{parts.netloc}"
        (self.token,) = parse_qs(parts.query)["token"]

    def send(self, path, body=None, **headers):
        """Gives the status, the text and the headers."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode(), reply.headers

    def call(self, operation, body="{}", **headers):
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        return self.send(f"/api/{operation}", body, **headers)[:2]

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)


@contextlib.contextmanager
def launched(root, flags=("--no-open",), **env):
    command = ["lodemap", "dashboard", "--json", *flags]
    with subprocess.Popen(
        command,
        cwd=root,
        env=os.environ | env,
        stdout=subprocess.PIPE,
        text=True,
        # A shell's background job ignores the signal, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield Dashboard(process)
        finally:
            process.terminate()


class Tab:
    """A script's error, a breach of the page's policy or a request to elsewhere fails the test."""

    def __init__(self, browser, dashboard):
        self.dashboard, self.trouble = dashboard, []
        self.excused = None
        self.page = page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.trouble.append(error.stack))
        page.on("console", lambda line: line.type == "error" and self.trouble.append(line.text))
        page.on(
            "request",
            lambda sent: sent.url.startswith(dashboard.origin) or self.trouble.append(sent.url),
        )
        self.main, self.panel = page.locator("main"), page.locator(".panel:visible")
        self.rows, self.press = page.locator(".list a.note"), page.keyboard.press

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.page.close()
        trouble = [each for each in self.trouble if not (self.excused and self.excused in each)]
        assert not trouble, trouble

    def open(self, view, **parameters):
        self.page.goto(f"{self.dashboard.url}#/{view}?{urlencode(parameters)}".removesuffix("?"))
        expect(self.page.locator(f".view.{view}")).to_be_visible()
        return self

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def circle(self, text):
        return self.page.locator(".node", has_text=text)

    def click(self, button):
        self.page.get_by_role("button", name=button, exact=True).click()


def shows(locator, *texts):
    for text in texts:
        expect(locator).to_contain_text(text, use_inner_text=True, ignore_case=True)
