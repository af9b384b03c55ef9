"""Several briefs for the small workflow, and a way to tell whose a request is."""

import hashlib
import json
import re

from support.home import page, pages
from support.wire import verdict

NAMES = ["knots", "sails", "tides"]


def shelve(home, *names):
    for name in names or NAMES:
        home.write(f"briefs/{name}.md", f"TOPIC={name}\n")


def on_topic(asked, number):
    """A page carries its topic from the brief to the judges, so that every request names it."""
    return page(f"TOPIC={of(asked)} version {number}.")


def of(asked):
    return re.search(r"TOPIC=(\w+)", asked.text)[1]


def mark_of(asked):
    return hashlib.sha256(json.dumps(asked.body, sort_keys=True).encode()).hexdigest()[:12]


def steady(asked, number=0):
    """A reply that depends on the request alone, and carries its mark. Each first page is sent back once."""
    role, mark = asked.who.split(" ")[0], f"MARK-{mark_of(asked)}"
    if role == "lister":
        return pages("p1", "p2", title=mark)
    if role == "scribe":
        return page(f"TOPIC={of(asked)} {mark} {'Revised.' if 'Add to it.' in asked.text else 'First.'}")
    if asked.who == "critic p1" and "Revised." not in asked.text:
        thin = {"file": "pages/p1.md", "severity": "major", "problem": "It is thin.", "fix": "Add to it."}
        return verdict(asked, 4, thin, summary=mark)
    return verdict(asked, 9, summary=mark)


def files_of(root):
    """What people see, but for the times in it."""
    paths = (path for top in ("workspaces", "gates", "comments") for path in (root / top).rglob("*") if path.is_file())
    return {
        path.relative_to(root).as_posix(): re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "", path.read_text())
        for path in paths
        if not path.name.endswith(".record.jsonl")
    }


def journaled(root):
    """The marks of the requests whose replies are in a journal."""
    lines = (line for path in root.glob(".onetask/journals/**/*.jsonl") for line in path.read_text().splitlines())
    return {mark for line in lines if '"kind":"reply"' in line for mark in re.findall(r"MARK-(\w{12})", line)}
