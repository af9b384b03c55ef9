"""A temporary project with a small workflow, a scripted model for it, and the command line."""

import io
import os
import secrets
import subprocess
import sys
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from textwrap import dedent

import frontmatter

from onetask.cli import execute
from support.wire import Refuse, Say, data, use, verdict

REPOSITORY = Path(__file__).parents[2]
KEY = "test-key-93b1f0"
FLOW = "prompts/workflows/guide.yaml"
P1, P1_FILE = "guide/page-review/p1", "workspaces/guide/pages/p1.md"
MINE = "## Steps\n\nWritten by a person.\n"
EVERYONE = ["critic p1", "critic p2", "editor", "lister", "scribe p1", "scribe p2"]
GUIDE = {
    "workspaces/guide/brief.md": "A guide to knots.\n",
    "prompts/lister.md": "---\ntools: []\n---\nROLE=lister\n",
    "prompts/scribe.md": "---\ntools: []\n---\nROLE=scribe\n",
    "prompts/gates/page-review.md": "---\ncriteria:\n  worth: {description: It helps.}\n---\nROLE=critic\n",
    "prompts/gates/whole-review.md": "---\ncriteria:\n  worth: {description: It agrees.}\n---\nROLE=editor\n",
    "prompts/schemas/pages.yaml": """\
        type: object
        required: [pages]
        properties:
          pages:
            type: array
            items:
              type: object
              required: [id, title]
              properties:
                id: {type: string}
                title: {type: string, maxLength: 200}
        """,
    FLOW: """\
        milestones:
          m1:
            - step: list
              agent: lister
              reads: [brief.md]
              writes: pages.yaml
              schema: schemas/pages.yaml
          m2:
            - step: page
              each: pages.yaml#pages
              agent: scribe
              task: "ITEM={{ item.id }} on {{ item.title }}"
              reads: [brief.md]
              writes: "pages/{{ item.id }}.md"
              checks:
                - sections: [Steps]
            - gate: page-review
              each: pages.yaml#pages
              task: "ITEM={{ item.id }}"
              judges: ["pages/{{ item.id }}.md"]
              rounds: 2
            - gate: whole-review
              judges: ["pages/*.md"]
              reads: [pages.yaml]
        """,
}


def page(words, **options):
    return Say(f"## Steps\n\n{words}\n", **options)


def pages(*ids, title="Knots"):
    return data({"pages": [{"id": one, "title": title} for one in ids]})


def finding(file, problem="It is thin.", severity="major"):
    return {"file": file, "severity": severity, "problem": problem, "fix": "Add to it."}


def failing(asked, number):
    return verdict(asked, 4, finding("pages/p1.md", f"Complaint {number}."))


def first(reply):
    """A script that gives this reply, or what this function makes of the request, only the first time."""
    return lambda asked, number: None if number > 1 else reply(asked, number) if callable(reply) else reply


def in_turn(*replies):
    return lambda asked, number: replies[number - 1]


def by_results(*replies):
    """A script that goes by how far the conversation has got, and ends it. A function is called with the request."""

    def script(asked, number):
        reply = replies[asked.turn] if asked.turn < len(replies) else Say("Done.")
        return reply(asked) if callable(reply) else reply

    return script


def bash(command, **more):
    return use("Bash", command=command, **more)


def long_sleep():
    return f"sleep 600.{secrets.randbelow(10**9)}"


def processes_with(word):
    """By their command lines, since a sandbox has process ids of its own."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path.parent.name] if word.encode() in path.read_bytes() else []
    return found


def descendants(pid):
    children = [one for path in Path(f"/proc/{pid}/task").glob("*/children") for one in path.read_text().split()]
    return [*children, *(one for child in children for one in descendants(child))]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        os.kill(int(pid), 0)
        return Path("/proc").is_dir() and Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class Home:
    """`scripts` maps a caller, or its role, to a function of the request and its number; None means the usual reply."""

    def __init__(self, root):
        self.root, self.scripts, self.requests, self.counts = root, {}, [], Counter()
        self.processes = []
        for path, text in GUIDE.items():
            self.write(path, text)

    def answer(self, asked):
        self.requests.append(asked)
        self.counts[asked.who] += 1
        role, number = asked.who.split(" ")[0], self.counts[asked.who]
        script = self.scripts.get(asked.who) or self.scripts.get(role if "ROLE=" in asked.system else "")
        try:
            if reply := script and script(asked, number):
                return reply
        except (LookupError, TypeError) as error:  # The SDK would retry it as a lost connection, for many minutes.
            return Refuse(400, "invalid_request_error", f"The script could not answer: {error!r}")
        if role in ("critic", "editor"):
            return verdict(asked, 9)
        return pages("p1", "p2") if role == "lister" else page(f"Version {number} by {asked.who}.")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def edit(self, path, old, new):
        assert old in self.read(path)
        (self.root / path).write_text(self.read(path).replace(old, new, 1), encoding="utf-8")

    def agents(self, *arguments, exits=0):
        """Returns who called the model, sorted. Keeps `out`, `err` and `sent`."""
        before, out, err = len(self.requests), io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            self.code = execute(list(arguments))
        self.out, self.err, self.sent = out.getvalue(), err.getvalue(), self.requests[before:]
        assert "fault of its own" not in self.err, self.err
        assert exits is None or self.code == exits, f"exit {self.code}\n{self.out}\n{self.err}"
        return sorted(asked.who for asked in self.sent)

    def run(self, *arguments, exits=0):
        return self.agents("run", "guide", *arguments, exits=exits)

    def start(self, url, *arguments, **streams):
        """The command in a process of its own, with the model at `url`."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        env = {**os.environ, "ANTHROPIC_BASE_URL": url, "TERM": "xterm", "COLUMNS": "120"}
        self.processes.append(subprocess.Popen([sys.executable, "-m", "onetask", *arguments], env=env, **streams))
        return self.processes[-1]

    def asked(self, who):
        return [asked for asked in self.requests if asked.who == who]

    def gate(self, address):
        return frontmatter.parse(self.read(f"gates/{address}.md"))[0]

    def verdicts(self, address):
        paths = sorted((self.root / f"comments/gates/{address}.md").glob("*-judge.md"))
        return [frontmatter.parse(path.read_text(encoding="utf-8"))[0] for path in paths]

    def history(self):
        return [path.read_text() for path in (self.root / ".onetask/history").rglob("*") if path.is_file()]
