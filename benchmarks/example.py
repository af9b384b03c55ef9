"""The stored example: its files, its verdicts, and what its record says of each revision."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from onetask.project.content import Content
from support import stored
from support.wire import Json

FOLDER = stored.EXAMPLE


def file_data(path: str) -> Json:
    """Return a new copy of a file's data."""
    return dict(Content(path, (FOLDER / path).read_bytes()).data)


@cache
def verdicts() -> dict[str, list[Json]]:
    """Return the judge's replies at each gate, round by round."""
    found = defaultdict(list)
    for line in _lines("judged"):
        said = Content("verdict.md", (stored.PROJECT / line["comment"]).read_bytes()).data
        scores = {name: int(score) for name, score in said["scores"].items()}
        reply = {"summary": said["summary"], "findings": said["findings"], "scores": scores, "needs_human": False}
        found[line["who"]].append(reply)
    return dict(found)


def followings() -> dict[str, list[bool]]:
    """Return, for each file, whether it changed each time that it was revised only because an input had changed."""
    found: dict[str, list[bool]] = {}
    faulted: set[str] = set()
    for line in _lines("sent", "wrote"):
        if line["kind"] == "sent":
            faulted.update(line["feedback"])
            continue
        [path] = line["files"]
        if path in found and line["who"] not in faulted and line["attempt"] == 1:
            found[path].append(bool(line["changed"]))
        found.setdefault(path, [])
        faulted.discard(line["who"])
    return found


@cache
def changed_handoffs() -> set[str]:
    """Return the lessons whose revisions changed the `handoff` that the next lesson read."""
    versions = defaultdict(set)
    for line in _lines("wrote"):
        for label, digest in line["inputs"].items():
            versions[label].add(digest)
    return {label.partition("#")[0] for label in versions if label.endswith("#handoff") and len(versions[label]) > 1}


def _lines(*kinds: str) -> Iterator[Json]:
    lines = map(json.loads, FOLDER.with_suffix(".record.jsonl").read_text(encoding="utf-8").splitlines())
    return (line for line in lines if line["kind"] in kinds)
