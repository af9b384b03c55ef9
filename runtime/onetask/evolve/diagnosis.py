"""One round of diagnosis: whose fault it is, what is still open, and what to ask."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from onetask.evolve import answers, questions
from onetask.evolve.asking import Asker
from onetask.evolve.evidence import Evidence
from onetask.evolve.ledger import Change
from onetask.evolve.questions import DEFAULT_TURNS, Open
from onetask.project.lines import Line


def answered(change: Change) -> dict[str, Line]:
    return {line["id"]: line for line in change.all("answered")}


def heard(change: Change) -> dict[str, object]:
    """All that the person has said, for a request to a model."""
    given = [{key: line[key] for key in ("id", "question", "answer")} for line in answered(change).values()]
    return {
        "request": change.opening["request"],
        "answers": given,
        "remarks": [one.text for one in answers.said_on(change, None)],
    }


async def diagnose(change: Change, asker: Asker, evidence: Evidence) -> dict[str, Any]:
    """Returns its line for the ledger."""
    said = [one.key for one in answers.all_said(change)]
    answers.record(change)
    settled, last = answered(change), change.last("diagnosed")

    def vet(reply: Any) -> list[str]:
        tree = [Open(**one) for one in reply["decisions"]]
        unfounded = [one for one in tree if one.source and one.id not in settled and not _is_borne_out(one, evidence)]
        found = [
            f"The `quote` of '{one.id}' is not in {one.source}. Copy it exactly, or leave `source` empty."
            for one in unfounded
        ]
        needed = ("problem", "target", "hypothesis") if reply["owner"] == "skill" else ()
        return [
            *questions.flaws(tree, settled),
            *found,
            *(f"`{key}` is empty." for key in needed if not reply[key].strip()),
        ]

    earlier = [
        {key: one[key] for key in ("id", "question", "after", "source", "quote")}
        for one in last.get("decisions", ())
        if one["id"] not in settled
    ]
    values = {**heard(change), "place": change.place, "earlier": earlier, "evidence": last.get("evidence")}
    reply = await asker.ask("diagnose", values, evidence.shown, evidence.more, vet)
    tree = [Open(**one) for one in reply["decisions"]]
    turns_left = change.settings.get("turns", DEFAULT_TURNS) - sum(
        bool(one["asked"]) for one in change.all("diagnosed")
    )
    step = questions.next_step(reply["owner"], reply["confidence"], tree, settled, turns_left)
    asked = [{"number": n, **asdict(one)} for n, one in enumerate(step.ask, len(answers.questions(change)) + 1)]
    left = [one.id for one in questions.unsettled(tree, settled) if one not in step.ask]
    found = {key: reply[key] for key in ("evidence", "owner", "confidence", "advice", "decisions")}
    found["contract"] = {key: reply[key] for key in ("problem", "target", "invariants", "hypothesis")}
    return found | {"decision": step.decision, "stopped": step.stopped, "asked": asked, "assumed": left, "heard": said}


def _is_borne_out(one: Open, evidence: Evidence) -> bool:
    quote, text = (" ".join((words or "").split()) for words in (one.quote, evidence.text(one.source)))
    return bool(quote and one.answer.strip()) and quote in text
