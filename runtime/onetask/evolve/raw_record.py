"""CANDIDATE.md: all that is on record of the work that struggled. A summary would drop what the draft needs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from onetask.evals.process import talks
from onetask.evolve.pressure import Piece, Strain
from onetask.evolve.redacting import redact
from onetask.project.source import dump_file
from onetask.review.comments import as_text, fenced
from onetask.workflow.spec import Step

_WORTH_POINTING_AT = 400  # characters


class _Blocks:
    """A long text that comes again, as a prompt does in every conversation, is pointed to."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, title: str, text: str) -> str:
        if len(text) < _WORTH_POINTING_AT:
            return f"{as_text(title)}:\n\n{fenced(text)}"
        if text in self._numbers:
            return f"{as_text(title)}: the same as text {self._numbers[text]}."
        self._numbers[text] = len(self._numbers) + 1
        return f"{as_text(title)} (text {self._numbers[text]}):\n\n{fenced(text)}"


def raw_record(strain: Strain) -> str:
    struggled, block = [one for one in strain.pieces if one.incidents], _Blocks()
    step, project = struggled[0].unit.entry, struggled[0].state.workspace.project
    assert isinstance(step, Step)
    parts = [
        f"# The raw record of {as_text(strain.step)}",
        f"Its pressure is {strain.pressure:.2f}. Of its {len(strain.pieces)} pieces of work, these {len(struggled)} "
        "met trouble. Nothing on record is summarised or left out, but for pictures and secrets.",
        "## The step, as it is now",
        block(step.placed.source.name, dump_file(step.placed.value)),
        block(step.agent.file, step.agent.body),
        block("Its tools", ", ".join(step.grant.names) or "none"),
        *([block(step.schema.source.name, dump_file(step.schema.value))] if step.schema else []),
    ]
    for piece in struggled:
        parts += [
            f"## What went wrong in {as_text(piece.name)}",
            *(block(one.kind, one.text) for one in piece.incidents),
        ]
    for piece in struggled:
        parts += [f"## All of {as_text(piece.name)}", *_whole(piece, block)]
    return redact("\n\n".join(parts), project.root) + "\n"


def _whole(piece: Piece, block: _Blocks) -> Iterator[str]:
    state, key = piece.state, piece.unit.key
    paths = {*piece.unit.writes, *(one.path for one in state.outputs(piece.unit))}
    lines = (
        one
        for one in state.record.lines
        if key in (one.get("who"), *one.get("feedback", ())) or one.get("path") in paths
    )
    yield block("Its lines in the record", "\n".join(json.dumps(line, ensure_ascii=False) for line in lines))
    on_gates = (one for comments in state.gate_comments.values() for one in comments)
    about = (
        one for one in on_gates if not paths.isdisjoint([*one.files, *one.header.get("digests", {}).get("judged", ())])
    )
    for comment in (*about, *(one for path in sorted(paths) for one in state.comments_on(path))):
        yield block(f"{comment.name} ({comment.kind})", comment.text)
    if not piece.journals:
        yield "Its conversations are not on this machine: they are under .onetask/, which a clone leaves behind."
    for number, talk in enumerate(talks(piece.journals), 1):
        yield f"### Conversation {number}: {as_text(talk.who)}"
        yield from (block(role, passage) for role, text in talk.turns for passage in _passages(text))
    yield "### Its files now"
    yield from (block(one.path, one.shown_text) for one in state.outputs(piece.unit))


def _passages(text: str) -> list[str]:
    """An opening is cut after each file, since its files come again and its task does not."""
    return re.split(r"(?<=\n</file>)\n\n", text)
