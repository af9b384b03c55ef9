"""Has a gate's questions answered by a solver that sees no key, and has the judge settle each disagreement.

A judge that has the key in view tends to agree with it. A solver's answers are kept in the record by the digest of
what it was shown, so only a question that has changed is solved again.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from onetask.agent import Attachment, Task
from onetask.agent.call import Unusable
from onetask.agent.subagents import gather_all
from onetask.engine.answers import WHOLE_SHEET, Posed, posed_in, sheet_of
from onetask.engine.jobs import JudgeJob
from onetask.engine.snapshot import Snapshot
from onetask.engine.step import ask_helper
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.project.quotations import find_quotation
from onetask.schema import Schema, object_schema, rows_schema
from onetask.store import lines
from onetask.store.lines import Answer
from onetask.store.verdicts import KEY_IS_RIGHT, Finding, Verdict, finding_id
from onetask.workflow.expand import ToSolve, Unit

SOLVER = "solver"  # The name under which it is billed.
_SEVERITIES = {"key_is_wrong": "critical", "question_is_unfair": "major"}  # By the rulings that fault the work.
_LONGEST_KEY = 1500  # In characters.
_TEXT: Schema = {"type": "string"}

_ANSWERS = object_schema("answers", answers=rows_schema(**dict.fromkeys(("id", *Answer.__annotations__), _TEXT)))
RULINGS = rows_schema(
    id=_TEXT, working=_TEXT, ruling={"type": "string", "enum": [KEY_IS_RIGHT, *_SEVERITIES]}, fix=_TEXT
)


@dataclass(frozen=True)
class Dispute:
    """A question on which the solver and the key disagree, or to which the solver gave no answer."""

    source: ToSolve
    posed: Posed
    answers: Sequence[Answer]  # Only those that the key does not bear out.

    @property
    def id(self) -> str:
        """It lasts until the question, its key or the answers change. A finding that comes of it has the same id."""
        answers = (text for one in self.answers for text in (one.answer, one.also_fair))
        return finding_id(self.posed.name, self.posed.text, self.posed.key, *answers)


class Solving:
    """The blind solving for one verdict."""

    def __init__(self, snapshot: Snapshot, unit: Unit, job: JudgeJob) -> None:
        self._snapshot, self._unit, self._job = snapshot, unit, job
        self._message = snapshot.session.library.message
        self._agent = snapshot.session.library.prompt("runtime/solver")
        self._solver = digest([self._agent.digest, snapshot.helper_model(self._agent, unit.entry).name])
        self._solutions = ChainMap({}, job.solutions)
        shown = (one for one in unit.solves if not (snapshot.is_secret(one.file) or snapshot.is_secret(one.key)))
        self._posed = [(source, posed_in(source, self._message)) for source in shown]
        self._disputes: dict[str, Dispute] = {}

    def unsolved(self) -> list[tuple[ToSolve, list[Posed]]]:
        """Return each file that calls for the solver, with the questions that it has not answered as they stand."""
        due = (
            (source, [one for one in posed if self._key(one) not in self._solutions]) for source, posed in self._posed
        )
        return [(source, posed) for source, posed in due if posed]

    async def run(self) -> None:
        """Have what is new solved, and find the disagreements that neither a judge nor a person has settled before."""
        await gather_all(self._solve(*one) for one in self.unsolved())
        earlier = (one for one in self._snapshot.verdicts(self._unit.key) if one.model == self._job.blank.model)
        settled = {ruling["id"] for one in earlier for ruling in one.rulings if ruling["ruling"] == KEY_IS_RIGHT}
        settled |= self._snapshot.dismissals(self._unit.key).keys()
        for source, posed in ((source, one) for source, each in self._posed for one in each):
            answers = self._solutions.get(self._key(posed), [])
            dispute = Dispute(source, posed, [one for one in answers if not _is_borne_out(one, posed)])
            if (dispute.answers or not answers) and dispute.id not in settled:
                self._disputes[dispute.id] = dispute

    def note(self) -> str:
        """Return what the judge is told."""
        disputes = [
            {
                "id": one.id,
                "file": one.source.file.path,
                "name": one.posed.name,
                "question": one.posed.text if one.source.field else "",
                "key": one.posed.key[:_LONGEST_KEY],
                "answers": list(map(asdict, one.answers)),
            }
            for one in self._disputes.values()
        ]
        return self._message("disputes", disputes=disputes)

    def problems_with(self, reply: dict[str, Any]) -> tuple[str, ...]:
        """Return why a judge's reply cannot be used, if it leaves a disagreement unsettled."""
        missing = self._disputes.keys() - {ruling["id"] for ruling in reply.get("rulings", ())}
        return (self._message("unsettled", ids=sorted(missing)),) if missing else ()

    def applied_to(self, verdict: Verdict, replies: Sequence[dict[str, Any]]) -> Verdict:
        """Add the rulings to a verdict, with a finding for each that faults the work. Of two, the graver counts."""
        given, order = [one for reply in replies for one in reply.get("rulings", ())], [*_SEVERITIES, KEY_IS_RIGHT]
        rulings, findings = [], []
        for name, dispute in self._disputes.items():
            ruling = min((one for one in given if one["id"] == name), key=lambda one: order.index(one["ruling"]))
            about = f"{dispute.source.file.path}, {dispute.posed.name}"
            rulings.append({"id": name, "question": about, "ruling": ruling["ruling"], "working": ruling["working"]})
            if severity := _SEVERITIES.get(ruling["ruling"]):
                problem, key = f"{dispute.posed.name}: {ruling['working']}", dispute.source.key
                place = find_quotation(dispute.posed.quotation, key.text or "")
                quote, line = (place.words, place.line) if place else ("", None)
                findings.append(Finding(key.path, severity, problem, ruling["fix"], name, quote, line))
        answered = (self._solutions.get(self._key(one), ()) for _, posed in self._posed for one in posed)
        solved = sum(any(one.answer.strip() for one in answers) for answers in answered)
        return replace(verdict, rulings=rulings, solved=solved).with_findings([*findings, *verdict.findings])

    def _key(self, posed: Posed) -> str:
        return digest([self._solver, posed.digest])

    async def _solve(self, source: ToSolve, due: list[Posed]) -> None:
        """Ask the solver. If it gives no usable reply, each of these questions is left for the judge to work."""
        snapshot, path = self._snapshot, source.file.path
        asked = "\n\n".join(f"## {one.name}\n\n{one.seen}" for one in due)
        text = asked if source.field else sheet_of(source)
        files = [Attachment(path, text, essential=True), *self._pictures(Content(f"{path}.md", text.encode()))]
        names = [one.name for one in due]
        task = Task(
            self._message("solve", names=names, is_whole=names == [WHOLE_SHEET] and not source.field),
            files,
            schema=_ANSWERS,
        )

        def take(reply: dict[str, Any]) -> dict[str, list[Answer]]:
            found: dict[str, list[Answer]] = {}
            for answer in map(dict, reply["answers"]):
                found.setdefault(answer.pop("id"), []).append(Answer(**answer))
            if missing := [one.name for one in due if one.name not in found]:
                raise Unusable(self._message("unanswered", names=missing))
            return {self._key(one): found[one.name] for one in due}

        with suppress(Unusable):
            solved = await ask_helper(snapshot, SOLVER, self._agent, task, self._unit.entry, take, self._job.journal)
            snapshot.record.append(lines.Solved(answers=solved))
            self._solutions |= solved

    def _pictures(self, shown: Content) -> list[Attachment]:
        """Return the workspace's pictures that the questions show."""
        if "![" not in (shown.text or "") or self._snapshot.helper_model(self._agent, self._unit.entry).is_blind:
            return []
        from onetask.typeset.lint import pictures_in  # on first use: few questions show a picture

        found = {one.path: one for one in pictures_in(shown, self._snapshot.files.get)}
        return [Attachment(one.path, one.shown_text, one.raw if one.is_image else None) for one in found.values()]


def _is_borne_out(given: Answer, posed: Posed) -> bool:
    """Return whether the key accepts all that the solver found fair. An empty answer says that none is definite."""
    if not given.answer.strip():
        return not (posed.is_definite or given.also_fair.strip())
    return all(posed.accepts(given.part, one) for one in (given.answer, given.also_fair) if one.strip())
