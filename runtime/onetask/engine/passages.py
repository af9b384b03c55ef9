"""Shows agents the passages of a file that they need, where the whole would cost too much.

A long source is read whole once, by an agent that writes a guide to it. After that, each step and gate gets the guide
and the passages that are most like its own work. What is out of date is still decided by the whole file's digest.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from onetask.agent import Attachment, Task
from onetask.agent.call import Unusable
from onetask.agent.request import PromptTooLong
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Status
from onetask.engine.step import ask_helper
from onetask.events import Finished, Started
from onetask.project import BRIEF
from onetask.project.content import Content
from onetask.project.search import Passage, cut, rank, take_turns
from onetask.schema import COUNT, object_schema
from onetask.store import lines
from onetask.workflow.expand import Unit

READER = "reader"  # The name under which reading is billed.
_SOURCE_PASSAGE, _WORK_PASSAGE = 1500, 500  # In characters.
_MAX_QUERIES = 40
_CITED_PAGES = re.compile(r"(?i)\b(?:pp?\.|pages?|slides?)\s*(\d{1,5})(?:\s*(?:-|\u2013|to)\s*(\d{1,5}))?")
_SECTION = object_schema(
    *("first", "last", "about"), first=COUNT, last=COUNT, about={"type": "string", "maxLength": 400}
)
_GUIDE = object_schema("sections", sections={"type": "array", "minItems": 1, "maxItems": 60, "items": _SECTION})


async def read_long_sources(status: Status, unit: Unit) -> None:
    """Have a guide written to each long source of this unit that has none yet. Without one, it is only searched."""
    snapshot, memory = status.snapshot, status.options.memory
    assert memory
    for content in unit.sources_to_read_once(snapshot.workflow.passages):
        async with memory.lock(content.shown_digest):
            if not (content.shown_digest in snapshot.record.guides or content.shown_digest in memory.tried_to_read):
                await _read(snapshot, unit, content)
                memory.tried_to_read.add(content.shown_digest)


async def _read(snapshot: Snapshot, unit: Unit, content: Content) -> None:
    tell, passages = snapshot.session.sink, _passages_of(content.path, content.shown_text)
    if snapshot.is_secret(content):
        return
    tell(Started(READER, f"reading {content.path}, once"))
    brief = [Attachment(BRIEF, one.shown_text) for one in [snapshot.files.get(BRIEF)] if one]
    request = snapshot.session.library.message("read_source", path=content.path, unit=passages[0].unit)
    task = Task(request, [*brief, _attached(snapshot, content.path, passages, is_whole=True)], schema=_GUIDE)
    reader = snapshot.session.library.prompt("runtime/reader")
    try:
        guide = await ask_helper(snapshot, READER, reader, task, unit.entry, dict, tries=1)
    except (PromptTooLong, Unusable) as failure:
        why = failure.problems[0] if isinstance(failure, Unusable) else "It is too long for the model."
        tell(Finished(READER, f"{content.path} has no guide, so it is only searched. {why}", good=False))
        return
    snapshot.record.append(lines.Read(path=content.path, digest=content.shown_digest, **guide))
    tell(Finished(READER, f"read {content.path}"))


def in_place_of_long_sources(snapshot: Snapshot, unit: Unit, at_hand: Iterable[str]) -> dict[str, list[Attachment]]:
    """Return what a unit is shown of each of its long sources, by path. `at_hand` is what it revises or judges."""
    assert snapshot.workflow.passages
    sources = [one for one in unit.long_sources(snapshot.workflow.passages) if not snapshot.is_secret(one)]
    guides = {one.path: snapshot.record.guides.get(one.shown_digest, []) for one in sources}
    passages = [
        passage._replace(about=_about(passage, guides[source.path]))
        for source in sources
        for passage in _passages_of(source.path, source.shown_text)
    ]
    # Each of these gets an equal share, so that the few words of an item count for as much as a long plan.
    others = [shown for shown in unit.reads if shown.label not in guides]
    queries = [
        json.dumps(unit.item, ensure_ascii=False) if unit.item else "",
        " ".join(at_hand),
        " ".join(shown.text for shown in others if not shown.shared),
        " ".join(shown.text for shown in others if shown.shared) or unit.task,
    ]
    cited = [_cited(passages, query) for query in queries]
    rankings = [[*pages, *found] for pages, found in zip(cited, rank(passages, queries), strict=True)]
    chosen = take_turns(rankings if any(rankings) else [passages], snapshot.workflow.passages.characters)
    message, shown = snapshot.session.library.message, {}
    for path, sections in guides.items():
        own = [one for one in passages if one.path == path]
        guide = message("guide_to_source", sections=sections, unit=own[0].unit)
        shown[path] = (
            [Attachment(message("guide_name", path=path), guide, shared=True, lasting=True)] if sections else []
        )
        shown[path].append(_attached(snapshot, path, [one for one in own if one in chosen]))
    return shown


def most_like(snapshot: Snapshot, texts: dict[str, str], queries: Sequence[str], room: int) -> list[Attachment]:
    """Return these texts if they fit in that many characters, and otherwise their passages most like the queries."""
    texts = {
        label: text
        for label, text in texts.items()
        if text and not ((file := snapshot.files.get(label.partition("#")[0])) and snapshot.is_secret(file))
    }
    if sum(map(len, texts.values())) <= room:
        return [Attachment(label, text) for label, text in texts.items()]
    passages = [passage for label, text in texts.items() for passage in cut(label, text, _WORK_PASSAGE)]
    chosen = take_turns(map(_each_file_first, rank(passages, queries[:_MAX_QUERIES])), room)
    by_file = groupby((one for one in passages if one in chosen), key=lambda one: one.path)
    return [_attached(snapshot, label, list(found)) for label, found in by_file]


def _each_file_first(ranking: Sequence[Passage]) -> list[Passage]:
    """Put the best passage of each file ahead of any file's second, so that one file cannot crowd out the others."""
    firsts = set({one.path: one for one in reversed(ranking)}.values())
    return sorted(ranking, key=lambda one: one not in firsts)


def _attached(snapshot: Snapshot, path: str, passages: Sequence[Passage], is_whole: bool = False) -> Attachment:
    shown = [passage._asdict() for passage in passages]
    text = snapshot.session.library.message("passages", passages=shown, is_whole=is_whole)
    return Attachment(path, text)


@lru_cache(maxsize=8)  # Every step and gate asks for the same ones.
def _passages_of(path: str, text: str) -> list[Passage]:
    return list(cut(path, text, _SOURCE_PASSAGE))


def _about(passage: Passage, sections: Sequence[dict[str, Any]]) -> str:
    return " ".join(one["about"] for one in sections if one["first"] <= passage.number <= one["last"])


def _cited(passages: Sequence[Passage], text: str) -> list[Passage]:
    """Return the passages on the pages that a text names, as in `pages 40-42`."""
    ranges = [range(int(first), int(last or first) + 1) for first, last in _CITED_PAGES.findall(text)]
    return [one for one in passages if one.unit != "line" and any(one.number in pages for pages in ranges)]
