"""Runs one episode on one model: every condition in a random order, and then the locked slice."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

from onetask.agent import Session
from onetask.agent.request import PromptTooLong
from onetask.engine.pool import Pool
from onetask.errors import OnetaskError
from onetask.events import Finished, Started
from onetask.lab.evals.bundles import Bundle, load, save
from onetask.lab.evals.runs import Run, runtime_version
from onetask.lab.evals.statistics import Observed, case_means
from onetask.lab.evals.suite import LOCKED, SKILLS, Case
from onetask.lab.evolve.agents import AgentCaller, Unusable
from onetask.lab.evolve.contract import ELICITATION, GATE, LOCK
from onetask.lab.evolve.improvement import Improvement, changed_words
from onetask.lab.evolve.ledger import (
    CONTRACT,
    PROMOTE,
    PROMOTED,
    RETAIN,
    REVISE,
    Change,
    Ledger,
    add_comment,
    comments_on,
    unanswered,
)
from onetask.lab.evolve.trial import INCUMBENT, Bench, TooManyRuns
from onetask.lab.evolve.versions import Reviewer, Target, load_version, save_bundle, slug
from onetask.lab.study.design import CONDITIONS, INVARIANTS, PROBLEM, TARGET, Condition, Design, Episode, Fact
from onetask.project import Project
from onetask.project.files import JsonLinesFile, Line, digest

ORACLE = "the oracle"
MARKS = ("field_recall", "field_precision", "invariant_recall", "invariant_precision")


@dataclass(frozen=True)
class Referee:
    episode: Episode
    asker: AgentCaller

    async def answer(self, change: Change) -> None:
        """A model only picks facts, and is shown neither cause nor action, so no answer can say more than they do."""
        facts = {one.name: one for one in self.episode.facts}
        for question in unanswered(change):
            told = [fact for number in range(1, question["number"]) for fact in self._told(change, number)]
            values = {"request": change.opening["request"], "facts": self.episode.facts, "told": told}
            values["question"] = question["question"]
            reply = await self.asker.ask("oracle", values, {}, {}, lambda one: _unknown(one["facts"], facts))
            said = "\n\n".join(facts[name].text for name in dict.fromkeys(reply["facts"]))
            said = said or self.asker.pool.session.library.message("oracle_unknown")
            add_comment(change, question["number"], said, ORACLE)

    def tell_all(self, change: Change) -> None:
        if not comments_on(change, None):
            add_comment(change, None, "\n\n".join(one.text for one in self.episode.facts), ORACLE)

    def true_contract(self) -> dict[str, Any]:
        said = {field: " ".join(one.text for one in self.episode.facts_on(field)) for field in (PROBLEM, TARGET)}
        invariants = [one.text for one in self.episode.facts_on(INVARIANTS)]
        return {field: text for field, text in said.items() if text} | {INVARIANTS: invariants}

    def interview(self, change: Change) -> dict[str, int]:
        """A fruitful question drew a new fact. A premature one drew a fact that follows one yet to be heard."""
        rounds = [line["asked"] for line in change.all("diagnosed") if line["asked"]]
        told, fruitful, premature = set[str](), 0, 0
        for asked in rounds:
            before = {*told}
            for question in asked:
                new = [one for one in self._told(change, question["number"]) if one.name not in told]
                fruitful += bool(new)
                premature += any({*one.after} - before - {other.name for other in new} for one in new)
                told |= {one.name for one in new}
        return {"questions": sum(map(len, rounds)), "rounds": len(rounds), "fruitful": fruitful, "premature": premature}

    async def mark(self, contract: Mapping[str, Any]) -> dict[str, float | None]:
        """With no usable reply there are no marks, which no hypothesis needs."""
        sentences = [one for field in (PROBLEM, TARGET) for one in re.split(r"(?<=[.!?])\s+", contract[field].strip())]
        fields = {f"S{number}": one for number, one in enumerate(sentences, 1)}
        invariants = {f"I{number}": one for number, one in enumerate(contract[INVARIANTS], 1)}
        statements, facts = fields | invariants, [one.name for one in self.episode.facts]

        def vet(reply: Any) -> list[str]:
            return [*_unknown(reply["stated"], facts), *_unknown(reply["supported"], statements)]

        try:
            reply = await self.asker.ask("match", {"facts": self.episode.facts, "statements": statements}, {}, {}, vet)
        except Unusable:
            return {}
        shares = (
            _share([one.name for one in self.episode.facts_on(PROBLEM, TARGET)], reply["stated"]),
            _share(fields, reply["supported"]),
            _share([one.name for one in self.episode.facts_on(INVARIANTS)], reply["stated"]),
            _share(invariants, reply["supported"]),
        )
        return dict(zip(MARKS, shares, strict=True))

    def _told(self, change: Change, number: int) -> list[Fact]:
        lines = [line for one in comments_on(change, number) for line in one.text.splitlines()]
        return [one for one in self.episode.facts if one.text in lines]


def _unknown(named: Sequence[str], known: Collection[str]) -> list[str]:
    return [f"'{one}' is not among these ids: {', '.join(known)}." for one in named if one not in known]


def _share(names: Collection[str], found: Collection[str]) -> float | None:
    return sum(one in found for one in names) / len(names) if names else None


_CHARACTERS_PER_TOKEN = 4

_RUNTIME = "prompts/runtime/"


def open_change(root: Path, episode: Episode, prompts: Bundle, settings: dict[str, Any]) -> Change:
    """The project holds the incumbent and nothing else of the episode."""
    ledger, place = Ledger(Project(root)), f"prompts/{SKILLS}{episode.skill}/"
    # The runtime's own words are in each run's version, so adding them after an upgrade would buy those runs again.
    Bundle.of(one for one in prompts.values() if not (ledger.changes and one.path.startswith(_RUNTIME))).lay_out(root)
    if not ledger.changes:
        episode.incumbent.lay_out(root / place, synced=True)
        parent, request = save_bundle(ledger.project, episode.incumbent), episode.said("request")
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
            Reviewer(self.change.ledger, self.session.library, ORACLE).promote(self.change)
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
            except (Unusable, TooManyRuns, PromptTooLong) as error:
                return self._log("failed", why=str(error))
            if change.stage == CONTRACT:
                if self.condition.knows_the_truth:
                    improvement.agreement.write(change.last("diagnosed"), referee.true_contract())
                improvement.confirm(ORACLE)
            elif unanswered(change):
                await referee.answer(change)
            else:
                return None

    @cached_property
    def _lines(self) -> tuple[JsonLinesFile, list[Line]]:
        """What the change's own ledger does not hold."""
        file = JsonLinesFile(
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
        old, new = (
            load_version(project, one) for one in (change.opening["parent"], version or change.opening["parent"])
        )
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


BLOCKS, REFEREE = "blocks", "referee"
_CELL, _BLOCK = "cell.json", "block.json"
Data = dict[str, Any]


@dataclass(frozen=True)
class Block:
    design: Design
    home: Path  # the study's folder
    episode: str
    model: str

    @property
    def name(self) -> str:
        return f"{self.episode} on {self.model}" if self.design.models[1:] else self.episode

    @property
    def place(self) -> str:
        return f"{BLOCKS}/{self.design.models.index(self.model) + 1}-{slug(self.model)}/{self.episode}"

    @property
    def folder(self) -> Path:
        return self.home / self.place

    @property
    def seed(self) -> str:
        """The same for all of its conditions."""
        return digest([self.design.seed, self.episode, self.model])

    @property
    def order(self) -> list[str]:
        return sorted(self.design.conditions, key=lambda name: digest([self.seed, name]))

    @property
    def is_done(self) -> bool:
        return (self.folder / _BLOCK).is_file()

    def stored(self) -> Data | None:
        return load(self.folder / _BLOCK, "episode", "model", "cells", "locked")

    async def carry_out(self, episode: Episode, prompts: Bundle, pool: Pool, jobs: int) -> None:
        design, tell = self.design, pool.session.sink
        settings = {**design.terms, "model": self.model, "seed": self.seed, "without": ()}
        own = open_change(self.folder / REFEREE, episode, prompts, settings | {"judge": design.referee})
        async with pool.branch(f"{self.name} ({REFEREE})", own.ledger.project) as session:
            own_pool, cells = Pool(session, None, own.spent_file), dict[str, Data]()
            referee = Referee(episode, AgentCaller(own_pool, REFEREE, design.referee, self.seed, "study"))
            with pool.over(own_pool):
                for number, name in enumerate(self.order, 1):
                    if (found := load(file := self.folder / name / _CELL, "version")) is None:
                        tell(Started(self.name, f"{name}, {number} of {len(self.order)}"))
                        condition = CONDITIONS[name]
                        change = open_change(file.parent, episode, prompts, settings | {"without": condition.without})
                        async with pool.branch(f"{self.name} ({name})", change.ledger.project) as its_own:
                            found = await Cell(condition, change, its_own, referee, pool, jobs).carry_out()
                        save(file, found := found | {"turn": number, "runtime": runtime_version()})
                    cells[name] = found
                tell(Started(self.name, "the locked slice"))
                truth = episode.true_suite(session.library, self.model)
                locked = await self._locked(Bench(own, own_pool, truth, jobs), cells)
        said = {"episode": self.episode, "model": self.model, "skill": episode.skill, "seed": self.seed}
        said |= {key: episode.said(key) for key in ("author", "domain", "type")}
        said |= {key: episode.said("hidden", key) for key in ("cause", "action")}
        overhead = {"tokens": own_pool.tokens, "usd": own_pool.usd}
        save(self.folder / _BLOCK, said | {"cells": cells, "locked": locked, "overhead": overhead})
        tell(Finished(self.name, "done"))

    async def _locked(self, bench: Bench, cells: Mapping[str, Data]) -> Data:
        """Each version's score on each case. The incumbent runs twice, which shows what chance alone does."""
        cases, repeats = [one for one in bench.suite.cases if one.slice == LOCKED], self.design.terms["repeats"]
        homes = {one["version"]: Project(self.folder / name) for name, one in cells.items() if one["version"]}
        versions = {version: load_version(project, version) for version, project in homes.items()}
        found = await _means(bench, LOCKED, versions, cases, repeats)
        again = await _means(bench, "placebo", {}, cases, repeats)
        return {"incumbent": found.pop(INCUMBENT), "placebo": again[INCUMBENT], "versions": found}


async def _means(bench: Bench, part: str, versions: Mapping[str, Bundle], cases: Sequence[Case], repeats: int) -> Data:
    """A run on which the judge gave no word is left out."""
    evaluation = await bench.carry_out(bench.evaluation(part, versions, cases, repeats))

    def totals(run: Run) -> list[float]:
        """A version that the provider will not run does no work."""
        score = evaluation.score_of(run)
        return score.totals if score else [0.0]

    means = case_means(
        Observed(run.staged.arm.name, run.staged.case.name, found) for run in evaluation.runs if (found := totals(run))
    )
    for run in (run for run in evaluation.runs if not means[run.staged.arm.name].keys() & means[INCUMBENT].keys()):
        for one in (one for one in evaluation.runs if one.is_over):
            bench.assessor.forget_doubts(one.work, one.staged.case.standard, only_passes=True)
        raise OnetaskError(f"No locked case has a score for {run.staged.arm.name}. The same command tries them again.")
    return dict(means)
