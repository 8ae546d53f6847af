"""A workbench on loopback, a client that acts as its pages do, and a real browser."""

import html
import json
import os
import re
import runpy
import shutil
import threading
import weakref
from contextlib import chdir, contextmanager

import httpx
import pytest

from chalklearn.progress import Listener
from chalklearn.web.cells import cell_name
from chalklearn.web.server import Server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def serving(settings):
    server = Server(settings, port=0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


class Mistake(Exception):
    def __init__(self, response):
        said = response.json()
        self.text, self.fields, self.status = said["text"], said["fields"], response.status_code
        super().__init__(self.text)


class Client:
    """One browser's cookies and requests."""

    def __init__(self, address, lang="en"):
        origin = str(httpx.URL(address).copy_with(raw_path=b"")).rstrip("/")
        headers = {"origin": origin, "accept-language": lang}
        self.http = httpx.Client(
            base_url=origin, headers=headers, timeout=60, trust_env=False, verify=False
        )
        weakref.finalize(self, self.http.close)
        self.http.get(address, follow_redirects=True).raise_for_status()

    def get(self, path):
        return self.http.get(path).raise_for_status().text

    def send(self, path, files=None, **form):
        """The last response, once the job is done. `files` maps a field to (name, bytes)."""
        response = self.http.post(path, data=form, files=files)
        while response.status_code == 202:
            response = self.http.post(f"/job/{response.json()['job']}")
        if response.status_code >= 400 and "json" in response.headers["content-type"]:
            raise Mistake(response)
        return response.raise_for_status()

    def post(self, path, files=None, **form):
        return self.send(path, files, **form).text

    def fetch(self, response):
        """The name and the bytes of the file that a response sends the browser to."""
        file = self.http.get(json.loads(response.headers["hx-trigger"])["download"])
        name = file.raise_for_status().headers["content-disposition"]
        name = httpx.QueryParams("n=" + re.search(r"""filename(?:\*=utf-8''|=")([^"]+)""", name)[1])
        return name["n"], file.content

    def download(self, page, label):
        """What the button with this label gives."""
        buttons = re.findall(r'hx-post="(/download/[^"]+)"[^>]*>([^<]+)<', page)
        return self.fetch(self.send(next(path for path, text in buttons if label in text)))

    def repeat(self, page, folder):
        """Runs the page's Python in a folder, and returns its variables."""
        if "The table that the Python reads" in page:
            name, content = self.download(page, "The table that the Python reads")
            (folder / name).write_bytes(content)
        name, content = self.download(page, "Python that repeats this")
        (folder / name).write_bytes(content)
        with chdir(folder):
            return runpy.run_path(name)


def text_of(page):
    page = re.sub(r"(?s)<svg.*?</svg>", " ", page)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome", "msedge")
    path = os.environ.get("CHALKLEARN_CHROMIUM") or next(filter(None, map(shutil.which, names)), "")
    if not path:
        assert not os.environ.get("CHALKLEARN_NEEDS_CHROMIUM"), "Chromium is not installed"
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def tab_of(browser, address, **options):
    """A browser of its own. A script's error, or a request to another place, fails the test."""
    context, faults = browser.new_context(base_url=address, **options), []
    tab = context.new_page()
    tab.set_default_timeout(30_000)
    origin = address.split("/?")[0].rstrip("/")
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    tab.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
    tab.goto(address)
    try:
        yield tab
    finally:
        context.close()
    assert faults == []


def filled_in(page):
    """What the page's texts and fields start with."""
    areas = re.findall(r'(?s)<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', page)
    inputs = re.findall(r'<input type="text" name="(\w+)"[^>]*? value="([^"]+)"', page)
    return {name: html.unescape(text) for name, text in [*areas, *inputs]}


def cells(**row):
    return {cell_name(name): value for name, value in row.items()}


def refused(client, path, files=None, **form):
    with pytest.raises(Mistake) as caught:
        client.post(path, files, **form)
    assert caught.value.status == 422
    return caught.value


class Stop(BaseException):
    pass


class Stopping(Listener):
    def progress(self, task, done):
        raise Stop
