"""The review page without a browser: its links are followed, and its forms sent, as a browser would."""

import asyncio

from jinja2 import MemcachedBytecodeCache
from lxml import html
from werkzeug.datastructures import MultiDict
from werkzeug.test import Client

from onetask import Workspace
from onetask.project import Project
from onetask.web.app import create_app
from onetask.web.runs import Runs, carry_out
from onetask.web.server import Guard

ORIGIN, TOKEN = "http://localhost", "the-token"


class _Store(dict):
    set = dict.__setitem__


# Each test has a new app and a new project. Compiling their templates each time would take a fifth of the tests' time.
_COMPILED_TEMPLATES = MemcachedBytecodeCache(_Store())


class NotedRuns(Runs):
    """Notes each run in place of starting it."""

    def __init__(self, project):
        super().__init__(project)
        self.asked = []

    def start(self, name, workflow, **arguments):
        self.asked.append((name, {key: value for key, value in arguments.items() if value}))


class InlineRuns(Runs):
    """Does each run at once, in the test's own process."""

    def _launch(self, name, order):
        asyncio.run(carry_out(Workspace(name, self._project), self.consent, order))


class Site:
    def __init__(self, root, runs=NotedRuns):
        self.runs = runs(project := Project(root.resolve()))
        app = create_app(project, self.runs)
        app.jinja_env.bytecode_cache = _COMPILED_TEMPLATES
        self.client = Client(Guard(app, TOKEN, "127.0.0.1"))

    def open(self, path="", status=200):
        return Tab(self, self.client.get(f"/{TOKEN}/{path}"), status)


class Tab:
    def __init__(self, site, reply, status):
        assert reply.status_code == status, html.fromstring(reply.text).xpath("//*[@role='alert']/text()")
        self.site, self.reply, self.tree = site, reply, html.fromstring(reply.text)
        for inert in self.tree.xpath("//template"):
            inert.drop_tree()

    @property
    def text(self):
        return " ".join(self.tree.text_content().split())

    def all(self, xpath):
        return [one if isinstance(one, str) else " ".join(one.text_content().split()) for one in self.tree.xpath(xpath)]

    def field(self, label, nth=0):
        return self.tree.get_element_by_id(self.tree.xpath("//label[starts-with(., $label)]/@for", label=label)[nth])

    def fill(self, label, text, nth=0):
        self.field(label, nth).value = text
        return self

    def follow(self, words):
        return Tab(self.site, self.site.client.get(self.tree.xpath("//a[contains(., $w)]/@href", w=words)[0]), 200)

    def press(self, words, status=200, nth=0, **more):
        button = self.tree.xpath("//button[starts-with(normalize-space(.), $words)]", words=words)[nth]
        [form] = button.xpath("ancestor::form")
        values = MultiDict([*form.form_values(), *([("do", button.get("value"))] if button.get("name") else [])])
        for area in form.xpath(".//textarea"):  # a browser drops the first line break, and sends CR LF
            values[area.name] = (area.text or "").removeprefix("\n").replace("\n", "\r\n")
        for name, value in more.items():
            values.setlist(name, value if isinstance(value, list) else [value])
        address = (form.action or self.reply.request.path).partition("#")[0]
        return Tab(
            self.site,
            self.site.client.post(address, data=values, headers={"Origin": ORIGIN}, follow_redirects=True),
            status,
        )
