"""One condition on one episode: an ordinary change in a project of its own, taken to its end with no person."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

from onetask.evals.arms import SKILLS
from onetask.evals.bundles import Bundle
from onetask.evals.pool import Pool
from onetask.evolve import answers
from onetask.evolve.asking import Unusable
from onetask.evolve.editing import changed_words
from onetask.evolve.guards import ELICITATION, GATE, LOCK
from onetask.evolve.improving import Improvement
from onetask.evolve.ledger import CONTRACT, PROMOTE, PROMOTED, RETAIN, REVISE, Change, Ledger
from onetask.evolve.promoting import Word
from onetask.evolve.targets import Target, keep, kept
from onetask.evolve.trial import TooManyRuns
from onetask.project.layout import Project
from onetask.project.lines import Line, Lines
from onetask.study.conditions import Condition
from onetask.study.episodes import Episode
from onetask.study.referee import MARKS, ORACLE, Referee
from onetask.task import Session
from onetask.task.opening import Overfull

_CHARACTERS_PER_TOKEN = 4

_RUNTIME = "prompts/runtime/"


def open_change(root: Path, episode: Episode, prompts: Bundle, settings: dict[str, Any]) -> Change:
    """The project holds the incumbent and nothing else of the episode."""
    ledger, place = Ledger(Project(root)), f"prompts/{SKILLS}{episode.skill}/"
    # The runtime's own words are in each run's version, so adding them after an upgrade would buy those runs again.
    Bundle.of(one for one in prompts.values() if not (ledger.changes and one.path.startswith(_RUNTIME))).lay_out(root)
    if not ledger.changes:
        episode.incumbent.lay_out(root / place, synced=True)
        parent, request = keep(ledger.project, episode.incumbent), episode.said("request")
        ledger.add("opened", change=episode.skill, target=place, parent=parent, request=request, author=ORACLE)
    if not (change := ledger.changes[episode.skill]).settings:
        change.add("settings", given={**settings, "cases": episode.name, "without": [*settings["without"], LOCK]})
    return change


@dataclass(frozen=True)
class Cell:
    condition: Condition
    change: Change
    session: Session
    referee: Referee
    study_pool: Pool
    jobs: int

    async def carry_out(self) -> dict[str, Any]:
        """Returns what happened. A fault of the model under study is its result, and leaves the skill as it is."""
        if self.condition.acts and not (self.change.all("tried") or self._logged("failed")):
            episode, library = self.referee.episode, self.session.library
            suite = episode.as_seen(library, episode.true_suite(library, self.change.settings["model"]))
            suite = replace(suite, repeats=self.change.settings["repeats"])
            improvement = Improvement(self.session, self.change, self.jobs, suite)
            with self.study_pool.over(improvement.pool):
                await self._converse(improvement)
        if self.change.stage == PROMOTE:
            Word(self.change.ledger, self.session.library, ORACLE).promote(self.change)
        failure = next((one["why"] for one in self._logged("failed")), None)
        return {**self._decided(), **self._edited(), **await self._drawn_out(), **self._spent(), "failure": failure}

    async def _converse(self, improvement: Improvement) -> None:
        change, referee = self.change, self.referee
        if self.condition.knows_the_truth:
            referee.tell_all(change)
        while True:
            try:
                with self._timed():
                    await improvement.advance()
            except (Unusable, TooManyRuns, Overfull) as error:
                return self._log("failed", why=str(error))
            if change.stage == CONTRACT:
                if self.condition.knows_the_truth:
                    improvement.agreement.write(change.last("diagnosed"), referee.true_contract())
                improvement.confirm(ORACLE)
            elif answers.unanswered(change):
                await referee.answer(change)
            else:
                return None

    @cached_property
    def _lines(self) -> tuple[Lines, list[Line]]:
        """What the change's own ledger does not hold."""
        file = Lines(
            self.change.runs / "cell.jsonl", os.path.relpath(self.change.runs / "cell.jsonl"), "Remove that line."
        )
        return file, file.read()

    def _log(self, kind: str, **values: Any) -> None:
        file, lines = self._lines
        lines.append({"kind": kind, **values})
        file.append(lines[-1])

    def _logged(self, kind: str) -> list[Line]:
        return [one for one in self._lines[1] if one["kind"] == kind]

    @contextmanager
    def _timed(self) -> Iterator[None]:
        began = monotonic()
        try:
            yield
        finally:
            self._log("worked", seconds=round(monotonic() - began, 3))

    def _decided(self) -> dict[str, Any]:
        change, diagnosis = self.change, self.change.last("diagnosed")
        candidates = [one for one in change.all("proposed") if one["candidate"]]
        tried = change.last("tried")
        said = {"decision": diagnosis.get("decision"), "owner": diagnosis.get("owner")}
        said["hypothesis"] = change.last("confirmed").get("contract", {}).get("hypothesis")
        if ELICITATION in change.without or not self.condition.acts:  # what it did is all that it decided
            said = {"decision": REVISE, "owner": "skill"} if candidates else {"decision": RETAIN, "owner": "nobody"}
            said = dict.fromkeys(said) if self.condition.acts and not change.all("proposed") else said
            chosen = [one for one in candidates if one["candidate"] == tried.get("candidate")] or candidates
            said["hypothesis"] = chosen[0].get("hypothesis") if chosen else None
        return said | {
            "candidates": len(candidates),
            "outcome": None if GATE in change.without else tried.get("outcome"),
            "why": tried.get("why"),
            "rollouts": tried.get("rollouts", 0),
        }

    def _edited(self) -> dict[str, Any]:
        change, project = self.change, self.change.ledger.project
        version = change.last(PROMOTED).get("version")
        old, new = (kept(project, one) for one in (change.opening["parent"], version or change.opening["parent"]))
        sizes = [sum(len(file.text or "") for file in one.values()) for one in (old, new)]
        return {
            "version": version,
            "diff": Target(self.session.library, change.place).diff(old, new),
            "edit_distance": changed_words(old, new),
            "token_growth": round((sizes[1] - sizes[0]) / _CHARACTERS_PER_TOKEN),
        }

    async def _drawn_out(self) -> dict[str, Any]:
        contract = self.change.last("confirmed").get("contract") if self.condition.draws_out_a_contract else None
        marks = await self.referee.mark(contract) if contract else {}
        return {
            **self.referee.interview(self.change),
            "confirmations": int(bool(contract)),
            **dict.fromkeys(MARKS),
            **marks,
        }

    def _spent(self) -> dict[str, Any]:
        pool = Pool(self.session, None, self.change.spent_file)
        seconds = sum(one["seconds"] for one in self._logged("worked"))
        return {"tokens": pool.tokens, "usd": pool.usd and round(pool.usd, 6), "seconds": round(seconds, 3)}
