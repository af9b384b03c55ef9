"""Runs one episode on one model: every condition in a random order, and then the locked slice."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any

from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.agent.request import PromptTooLong
from onetask.errors import OnetaskError, relative_path
from onetask.events import Finished, Started
from onetask.lab.evals.bundles import Bundle, Data, open_lines
from onetask.lab.evals.statistics import ScoredRun, case_means
from onetask.lab.evals.suite import LOCKED, SKILLS, Case
from onetask.lab.evolve.agents import AgentCaller, Unusable
from onetask.lab.evolve.improvement import Improvement, changed_words
from onetask.lab.evolve.ledger import CONTRACT, PROMOTE, PROMOTED, RETAIN, REVISE, Change, Guard, Ledger
from onetask.lab.evolve.trial import INCUMBENT, Bench, TooManyRuns
from onetask.lab.evolve.versions import Reviewer, Target, load_version, slug, store_version
from onetask.lab.study.design import CONDITIONS, INVARIANTS, PROBLEM, TARGET, Condition, Design, Episode, Fact
from onetask.project import Project
from onetask.project.files import Line, digest, load_json, runtime_version, save_json

ORACLE = "the oracle"
MARKS = ("field_recall", "field_precision", "invariant_recall", "invariant_precision")
_RUNTIME = "prompts/runtime/"
BLOCKS, REFEREE = "blocks", "referee"
_CELL, _BLOCK = "cell.json", "block.json"


@dataclass(frozen=True)
class Referee:
    """Plays an episode's user, and marks a contract against the episode's hidden facts."""

    episode: Episode
    caller: AgentCaller

    async def answer(self, change: Change) -> None:
        """Answers the open questions. A model only picks among the facts, so no answer can say more than they do."""
        facts = {one.name: one for one in self.episode.facts}
        for question in change.unanswered():
            told = [fact for number in range(1, question["number"]) for fact in self._facts_told(change, number)]
            values = {"request": change.opening["request"], "facts": self.episode.facts, "told": told}
            values["question"] = question["question"]
            reply = await self.caller.ask("oracle", values, lambda one: _unknown_ids(one["facts"], facts))
            text = "\n\n".join(facts[name].text for name in dict.fromkeys(reply["facts"]))
            text = text or self.caller.pool.session.library.message("oracle_unknown")
            change.add_comment(question["number"], text, ORACLE)

    def true_contract(self) -> Data:
        values = {field: " ".join(one.text for one in self.episode.facts_on(field)) for field in (PROBLEM, TARGET)}
        invariants = [one.text for one in self.episode.facts_on(INVARIANTS)]
        return {field: text for field, text in values.items() if text} | {INVARIANTS: invariants}

    def question_counts(self, change: Change) -> dict[str, int]:
        """Counts the questions that were asked.

        A fruitful one drew a new fact. A premature one drew a fact that follows another that was yet to be heard.
        """
        rounds = [line["asked"] for line in change.all("diagnosed") if line["asked"]]
        told, fruitful, premature = set[str](), 0, 0
        for asked in rounds:
            before = {*told}
            for question in asked:
                new = [one for one in self._facts_told(change, question["number"]) if one.name not in told]
                fruitful += bool(new)
                premature += any({*one.after} - before - {other.name for other in new} for one in new)
                told |= {one.name for one in new}
        return {"questions": sum(map(len, rounds)), "rounds": len(rounds), "fruitful": fruitful, "premature": premature}

    async def mark_contract(self, contract: Mapping[str, Any]) -> dict[str, float | None]:
        """Returns the contract's recall and precision, or nothing if the model gives no usable reply."""
        sentences = [one for field in (PROBLEM, TARGET) for one in re.split(r"(?<=[.!?])\s+", contract[field].strip())]
        fields = {f"S{number}": one for number, one in enumerate(sentences, 1)}
        invariants = {f"I{number}": one for number, one in enumerate(contract[INVARIANTS], 1)}
        statements, facts = fields | invariants, [one.name for one in self.episode.facts]

        def validate(reply: Any) -> list[str]:
            return [*_unknown_ids(reply["stated"], facts), *_unknown_ids(reply["supported"], statements)]

        try:
            reply = await self.caller.ask("match", {"facts": self.episode.facts, "statements": statements}, validate)
        except Unusable:
            return {}
        shares = (
            _share([one.name for one in self.episode.facts_on(PROBLEM, TARGET)], reply["stated"]),
            _share(fields, reply["supported"]),
            _share([one.name for one in self.episode.facts_on(INVARIANTS)], reply["stated"]),
            _share(invariants, reply["supported"]),
        )
        return dict(zip(MARKS, shares, strict=True))

    def _facts_told(self, change: Change, number: int) -> list[Fact]:
        lines = [line for one in change.comments_on(number) for line in one.text.splitlines()]
        return [one for one in self.episode.facts if one.text in lines]


def _unknown_ids(named: Sequence[str], known: Collection[str]) -> list[str]:
    return [f"'{one}' is not among these ids: {', '.join(known)}." for one in named if one not in known]


def _share(names: Collection[str], found: Collection[str]) -> float | None:
    return sum(one in found for one in names) / len(names) if names else None


def open_change(root: Path, episode: Episode, prompts: Bundle, settings: Data) -> Change:
    """Opens the change in a project of its own, which holds the incumbent and nothing else of the episode."""
    ledger, place = Ledger(Project(root)), f"prompts/{SKILLS}{episode.skill}/"
    # The runtime's own words are in each run's version, so adding them after an upgrade would buy those runs again.
    Bundle.of(one for one in prompts.values() if not (ledger.changes and one.path.startswith(_RUNTIME))).lay_out(root)
    if not ledger.changes:
        episode.incumbent.lay_out(root / place, synced=True)
        parent, request = store_version(ledger.project, episode.incumbent), episode.value("request")
        ledger.add("opened", change=episode.skill, target=place, parent=parent, request=request, author=ORACLE)
    if not (change := ledger.changes[episode.skill]).settings:
        change.add("settings", given={**settings, "cases": episode.name, "without": [*settings["without"], Guard.LOCK]})
    return change


@dataclass(frozen=True)
class Cell:
    """One condition on one episode: an ordinary change, taken to its end with no person."""

    condition: Condition
    change: Change
    session: Session
    referee: Referee
    study_pool: Pool
    jobs: int

    async def execute(self) -> Data:
        """Returns what happened. A fault of the model under study is its result, and leaves the skill as it is."""
        if self.condition.acts and not (self.change.all("tried") or self._failure()):
            episode, library = self.referee.episode, self.session.library
            suite = episode.as_seen(library, episode.true_suite(library, self.change.settings["model"]))
            suite = replace(suite, repeats=self.change.settings["repeats"])
            improvement = Improvement(self.session, self.change, self.jobs, suite)
            with self.study_pool.containing(improvement.pool):
                await self._take_to_its_end(improvement)
        if self.change.stage == PROMOTE:
            Reviewer(self.change.ledger, author=ORACLE).promote(self.change)
        failure = self._failure()
        return {**self._decision(), **self._edit(), **await self._elicitation(), **self._cost(), "failure": failure}

    async def _take_to_its_end(self, improvement: Improvement) -> None:
        change, referee = self.change, self.referee
        if self.condition.knows_the_truth and not change.comments_on(None):
            change.add_comment(None, "\n\n".join(one.text for one in referee.episode.facts), ORACLE)
        while True:
            began = monotonic()
            try:
                await improvement.advance()
            except (Unusable, TooManyRuns, PromptTooLong) as error:
                self._log({"kind": "failed", "why": str(error)})
                return
            finally:
                self._log({"kind": "worked", "seconds": round(monotonic() - began, 3)})
            if change.stage == CONTRACT:
                if self.condition.knows_the_truth:
                    improvement.contract_draft.write(change.last("diagnosed"), referee.true_contract())
                improvement.confirm(ORACLE)
            elif change.unanswered():
                await referee.answer(change)
            else:
                return

    def _log(self, *lines: Line) -> list[Line]:
        """Adds any lines to the cell's own log, which has its time at work and any failure, and returns them all."""
        file = open_lines(path := self.change.runs / "cell.jsonl", relative_path(path))
        earlier = file.read()
        for line in lines:
            file.append(line)
        return [*earlier, *lines]

    def _failure(self) -> str | None:
        return next((line["why"] for line in self._log() if line["kind"] == "failed"), None)

    def _decision(self) -> Data:
        change, candidates, tried = self.change, self.change.candidates, self.change.last("tried")
        if change.lacks(Guard.ELICITATION) or not self.condition.acts:  # what it did is all that it decided
            has_decided = change.all("proposed") or not self.condition.acts
            decision, owner = (REVISE, "skill") if candidates else (RETAIN, "nobody") if has_decided else (None, None)
            chosen = [one for one in candidates if one["candidate"] == tried.get("candidate")] or candidates
            hypothesis = chosen[0].get("hypothesis") if chosen else None
        else:
            decision, owner = (change.last("diagnosed").get(key) for key in ("decision", "owner"))
            hypothesis = change.last("confirmed").get("contract", {}).get("hypothesis")
        return {
            "decision": decision,
            "owner": owner,
            "hypothesis": hypothesis,
            "candidates": len(candidates),
            "outcome": None if change.lacks(Guard.GATE) else tried.get("outcome"),
            "why": tried.get("why"),
            "rollouts": tried.get("rollouts", 0),
        }

    def _edit(self) -> Data:
        change, project = self.change, self.change.ledger.project
        version = change.last(PROMOTED).get("version")
        old = load_version(project, change.opening["parent"])
        new = load_version(project, version) if version else old
        sizes = [sum(len(file.text or "") for file in one.values()) for one in (old, new)]
        return {
            "version": version,
            "diff": Target(project, change.place).diff(old, new),
            "edit_distance": changed_words(old, new),
            "token_growth": round((sizes[1] - sizes[0]) / 4),  # at four characters a token
        }

    async def _elicitation(self) -> Data:
        contract = self.change.last("confirmed").get("contract") if self.condition.elicits_a_contract else None
        marks = await self.referee.mark_contract(contract) if contract else {}
        counts = self.referee.question_counts(self.change) | {"confirmations": int(bool(contract))}
        return counts | dict.fromkeys(MARKS) | marks

    def _cost(self) -> Data:
        pool = Pool(self.session, None, self.change.spent_file)
        seconds = sum(line.get("seconds", 0) for line in self._log())
        return {"tokens": pool.tokens, "usd": pool.usd and round(pool.usd, 6), "seconds": round(seconds, 3)}


class Block:
    """One episode on one model. `home` is the study's folder."""

    def __init__(self, design: Design, home: Path, episode: str, model: str) -> None:
        self.design, self.episode, self.model = design, episode, model
        self.name = f"{episode} on {model}" if design.models[1:] else episode
        self.place = f"{BLOCKS}/{design.models.index(model) + 1}-{slug(model)}/{episode}"
        self.folder = home / self.place
        self.seed = digest([design.seed, episode, model])  # all of its conditions share it

    @property
    def is_done(self) -> bool:
        return (self.folder / _BLOCK).is_file()

    def stored(self) -> Data | None:
        return load_json(self.folder / _BLOCK, "episode", "model", "cells", "locked")

    async def execute(self, episode: Episode, prompts: Bundle, pool: Pool, jobs: int) -> None:
        """Runs each cell that has no result yet, and then the locked slice."""
        design, tell = self.design, pool.session.sink
        settings = {**design.terms, "model": self.model, "seed": self.seed, "without": ()}
        order = sorted(design.conditions, key=lambda name: digest([self.seed, name]))  # random, but fixed by the seed

        async def run_cell(turn: int, condition: Condition) -> Data:
            file = self.folder / condition.name / _CELL
            if (cell := load_json(file, "version")) is None:
                tell(Started(self.name, f"{condition.name}, {turn} of {len(order)}"))
                change = open_change(file.parent, episode, prompts, settings | {"without": condition.without})
                async with pool.branch(f"{self.name} ({condition.name})", change.ledger.project) as session:
                    cell = await Cell(condition, change, session, referee, pool, jobs).execute()
                save_json(file, cell := cell | {"turn": turn, "runtime": runtime_version()})
            return cell

        own = open_change(self.folder / REFEREE, episode, prompts, settings | {"judge": design.referee})
        async with pool.branch(f"{self.name} ({REFEREE})", own.ledger.project) as session:
            own_pool = Pool(session, None, own.spent_file)
            referee = Referee(episode, AgentCaller(own_pool, REFEREE, design.referee, self.seed, "study"))
            with pool.containing(own_pool):
                cells = {name: await run_cell(turn, CONDITIONS[name]) for turn, name in enumerate(order, 1)}
                tell(Started(self.name, "the locked slice"))
                bench = Bench(own, own_pool, episode.true_suite(session.library, self.model), jobs)
                locked = await self._run_locked_slice(bench, cells)
        about = {"episode": self.episode, "model": self.model, "skill": episode.skill, "seed": self.seed}
        overhead = {"tokens": own_pool.tokens, "usd": own_pool.usd}
        results = {"cells": cells, "locked": locked, "overhead": overhead}
        save_json(self.folder / _BLOCK, {**about, **episode.labels, **results})
        tell(Finished(self.name, "done"))

    async def _run_locked_slice(self, bench: Bench, cells: Mapping[str, Data]) -> Data:
        """Returns each version's score on each locked case. The incumbent runs twice, which shows what chance does."""
        cases, repeats = [one for one in bench.suite.cases if one.slice == LOCKED], self.design.terms["repeats"]
        homes = {one["version"]: Project(self.folder / name) for name, one in cells.items() if one["version"]}
        versions = {version: load_version(project, version) for version, project in homes.items()}
        found = await _mean_scores(bench, LOCKED, versions, cases, repeats)
        again = await _mean_scores(bench, "placebo", {}, cases, repeats)
        return {"incumbent": found.pop(INCUMBENT), "placebo": again[INCUMBENT], "versions": found}


async def _mean_scores(
    bench: Bench, part: str, versions: Mapping[str, Bundle], cases: Sequence[Case], repeats: int
) -> Data:
    """Returns each arm's mean on each case. A run on which the judge gave no word is left out."""
    evaluation = await bench.execute(bench.evaluation(part, versions, cases, repeats))
    scores = {run: evaluation.score_of(run) for run in evaluation.runs}
    # A version that the provider will not run does no work, and so scores 0.
    totals = {run: score.totals if score else [0.0] for run, score in scores.items()}
    means = case_means(ScoredRun(run.arm.name, run.case.name, one) for run, one in totals.items() if one)
    for arm in evaluation.suite.arms:
        if not means[arm.name].keys() & means[INCUMBENT].keys():
            evaluation.retry_unscored()
            raise OnetaskError(f"No locked case has a score for {arm.name}. The same command tries them again.")
    return dict(means)
