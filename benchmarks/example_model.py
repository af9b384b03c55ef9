"""One scripted model for this version and earlier ones, which answers from the example's files and verdicts.

It decides what a revision changes without regard to who asks. It then gives that as edits or as the whole file,
whichever the request calls for. A writer mends every finding that it is told of, and a strict gate's judge says so.
"""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from benchmarks import example, example_gates
from benchmarks.example_edits import rewording, rewordings
from onetask.engine.edits import apply_edits
from onetask.project.content import Content
from support import changes, course
from support.prose import Prose
from support.wire import Asked, Json, Say

# These sizes come from a trial in which a model answered each request. They are model-authored.
# A reply with edits, as a share of the file's size:
MENDING = 0.335  # to mend a gate's findings, from 0.32 to 0.35
FOLLOWING = 0.06  # to follow a small change to an input, from 0.02 to 0.10
READING_IN_A_LESSON, READING_IN_A_HANDOUT = 0.42, 0.49
# Other replies, in characters:
TRIAGE, REVIEW, LOCATING = 340, 1060, 400
GUIDE_FOR_EACH_PAGE = 2400 / 43

MINOR_MENDING = 590  # The characters of edits for each finding, where all of them are minor.
HANDOFF = 500  # The characters that a plan is given for each module, where its schema asks for them.
_PAGES_IN_A_SECTION = 6  # As the prompt of the reader asks.
_FAILS_AT_FIRST, _LEFT_OUT, _INSTEAD = "units/u2/plan.md", "b2", "b1"  # As in the record, it leaves out a Big Idea.


@dataclass(frozen=True)
class Revision:
    """How a file changes: by the edits that are `needed` for its data, and by others up to that share of its size."""

    share: float
    needed: Callable[[Json], list[Json]] = lambda data: []


@dataclass(frozen=True)
class Story:
    """What the model makes of a change to a finished course. Every verdict passes, and other files stay as they are."""

    affected: tuple[str, ...] = ()  # The steps and gates, or their items, that its triage names.
    revisions: Mapping[str, Revision] = field(default_factory=dict)  # Each happens once.
    place: Json = field(default_factory=dict)  # Where it says that a request belongs.


class ExampleModel:
    """With no story, it makes the example as its record tells, and its triage names all that it is asked about."""

    def __init__(self, story: Story | None = None) -> None:
        self._story = story
        self._revisions = dict(story.revisions) if story else {}
        self._rounds = {} if story else {key: list(rounds) for key, rounds in example.verdicts().items()}
        self._followings = example.followings()
        self._given: dict[str, Json] = {}  # Each verdict by its request, since a further pass asks the very same.
        self._mended: set[str] = set()  # The problems that writers have been told of.
        self._lock = threading.Lock()

    def __call__(self, asked: Asked) -> Say:
        return Say(_text(self._reply(asked)))

    def _reply(self, asked: Asked) -> Json:
        match kind_of(asked):
            case "guide":
                return _guide(asked)
            case "triage":
                return _padded({"affected": list(filter(self._affects, course.triaged(asked)))}, "reason", TRIAGE)
            case "locate":
                nowhere = {"brief_edits": [], "add_to_brief": "", "starts": [], "reaches": []}
                return _padded({**nowhere, **(self._story or Story()).place}, "reason", LOCATING)
            case "solve":
                return example_gates.solutions(asked)
            case "quote":
                return example_gates.quotes(asked)
            case "judge" | "review" as kind:
                return self._verdict(asked, is_review=kind == "review")
            case "write":
                return _first_version(asked)
            case kind:
                return self._revised(asked, is_faulted=kind == "mend")

    def _affects(self, key: str) -> bool:
        return not self._story or bool({key, key.partition("/")[0]} & set(self._story.affected))

    def _verdict(self, asked: Asked, is_review: bool) -> Json:
        is_strict = example_gates.is_strict(asked)
        with self._lock:
            if asked.text not in self._given:
                self._given[asked.text] = self._next_round(name_of(asked), is_review, is_strict)
            reply = self._given[asked.text]
            return example_gates.strict_verdict(asked, reply, self._mended) if is_strict else reply

    def _next_round(self, key: str, is_review: bool, is_strict: bool) -> Json:
        """Return a gate's next stored reply. After the last it finds nothing new, and a plain gate repeats itself."""
        if rounds := self._rounds.get(key):
            return example_gates.as_judged_today(key, rounds.pop(0)) if is_strict else rounds.pop(0)
        passed = example.verdicts()[key][-1]
        passed = example_gates.as_judged_today(key, passed) if is_strict else passed
        if is_review:
            return _padded({**passed, "findings": []}, "summary", REVIEW)
        return {**passed, "findings": []} if is_strict else passed

    def _revised(self, asked: Asked, is_faulted: bool) -> Json:
        current = _current(asked)
        assert current
        told = {problem: quote for problem, quote in example_gates.quotations().items() if problem in asked.text}
        edits = []
        with self._lock:
            self._mended.update(told)
        if has_only_minor_findings(asked):
            edits = rewordings(current.data, MINOR_MENDING * len(told), quotes=list(told.values()))
        elif revision := self._revision(current.path, is_faulted):
            edits = rewordings(current.data, revision.share * len(current.raw), revision.needed(current.data))
        if "Do not write the file again" in asked.text:
            return {"edits": edits}
        return dict(apply_edits(current, edits, {"type": "object"}).data)

    def _revision(self, path: str, is_faulted: bool) -> Revision | None:
        if self._story:
            return self._revisions.pop(path, None)
        if is_faulted and path in example.changed_handoffs():
            return Revision(MENDING, lambda data: [rewording("handoff", data["handoff"][:200])])
        if is_faulted:
            return Revision(MENDING, _big_ideas_put_right) if path == _FAILS_AT_FIRST else Revision(MENDING)
        return Revision(FOLLOWING) if (followings := self._followings[path]) and followings.pop(0) else None


def kind_of(asked: Asked) -> str:
    """Return `write`, `mend`, `follow`, `judge`, `review`, `solve`, `quote`, `triage`, `locate` or `guide`."""
    if "Write the guide to " in asked.text:
        return "guide"
    if (kind := changes.kind_of(asked)) != course.target(asked):
        return kind
    if not _current(asked):
        return "write"
    return "mend" if re.search("A reviewer found fault with|The last try failed these", asked.text) else "follow"


def has_only_minor_findings(asked: Asked) -> bool:
    return set(re.findall(r"(?m)^- (critical|major|minor)[:,] ", asked.text)) == {"minor"}


def name_of(asked: Asked) -> str:
    """Return the step or gate that is asking, with its item, or else the kind of request."""
    if path := course.target(asked):
        return "/".join(filter(None, (PurePosixPath(path).stem, PurePosixPath(path).parent.name)))
    if (kind := kind_of(asked)) not in ("judge", "review"):
        return kind
    criteria = set(asked.schema["properties"]["scores"]["properties"])
    keys = [key for key, rounds in example.verdicts().items() if set(rounds[0]["scores"]) == criteria]
    # A gate's item is named by its task, or by the files that it is to judge, or else by those that it is shown.
    places = (r"This is module (\S+)\.", r"(?m)^Judge: units/(\w+)/", r'<file path="units/(\w+)/')
    items = (item for place in places for item in re.findall(place, asked.text))
    return next((key for item in items for key in keys if key.endswith(f"/{item}")), keys[0])


def _current(asked: Asked) -> Content | None:
    """Return the file that is being revised, as the request shows it."""
    path = course.target(asked) or ""
    found = re.search(rf'(?s)<file path="{re.escape(path)}">\n(.*?\n)</file>', asked.text)
    return Content(path, found[1].encode()) if found else None


def _first_version(asked: Asked) -> Json:
    path = course.target(asked) or ""
    data = example.file_data(path)
    if '"handoff"' in json.dumps(asked.schema):
        for module in data.get("modules", ()):
            module["handoff"] = Prose(module["id"]).line(HANDOFF)
    if path == _FAILS_AT_FIRST:
        for objective in (one for one in data["objectives"] if one["big_idea"] == _LEFT_OUT):
            objective["big_idea"] = _INSTEAD
    return data


def _big_ideas_put_right(data: Json) -> list[Json]:
    pairs = zip(data["objectives"], example.file_data(_FAILS_AT_FIRST)["objectives"], strict=True)
    return [{"at": ["objectives", now["id"], "big_idea"], "set": _LEFT_OUT} for now, right in pairs if now != right]


def _guide(asked: Asked) -> Json:
    pages = max(map(int, re.findall(r"(?m)^\[page (\d+)\]", asked.text)))
    spans = ((first, min(first + _PAGES_IN_A_SECTION - 1, pages)) for first in range(1, pages, _PAGES_IN_A_SECTION))
    size = round(GUIDE_FOR_EACH_PAGE * _PAGES_IN_A_SECTION)
    return {"sections": [_padded({"first": first, "last": last}, "about", size) for first, last in spans]}


def _padded(reply: Json, name: str, size: int) -> Json:
    """Return the reply with filler in the field of that name, up to that size but for a sentence at least."""
    room = size - len(_text({**reply, name: ""}))
    return {**reply, name: Prose(_text(reply)).line(max(room, 100))}


def _text(reply: Json) -> str:
    return json.dumps(reply, ensure_ascii=False)
