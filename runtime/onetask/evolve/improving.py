"""Taking a change as far as it can go without a person: diagnosis, the contract, candidates and the trial."""

from __future__ import annotations

import shutil
from dataclasses import asdict
from functools import cached_property
from typing import Any

from onetask.errors import BadInput
from onetask.evals.evaluation import Evaluation
from onetask.evals.pool import Pool
from onetask.evals.runs import Run
from onetask.evals.suite import LOCKED, TRIGGER, read_suite
from onetask.evolve import answers, contract, drawing
from onetask.evolve.asking import Asker
from onetask.evolve.bench import Bench, runs_folder
from onetask.evolve.contract import DEFAULT_CANDIDATES, DEFAULT_ROLLOUTS, DEFAULT_WORDS, Contract, Terms
from onetask.evolve.diagnosis import diagnose
from onetask.evolve.editing import Editor, changed_words
from onetask.evolve.evidence import Evidence
from onetask.evolve.ledger import CONTRACT, INSUFFICIENT, REVISE, Change, Ledger
from onetask.evolve.pressure import Piece
from onetask.evolve.promoting import require_same_parent
from onetask.evolve.slicing import VALIDATION, Slices
from onetask.evolve.targets import Target, draft_of, keep
from onetask.evolve.trial import Trial, earlier_looks
from onetask.project.lines import Line
from onetask.task import Session
from onetask.words import count, dollars

_TARGETS_WEIGHT = 4  # for drawn cases, whose own assertions weigh 4 and may not measure what was asked


class Improvement:
    def __init__(self, session: Session, change: Change, jobs: int) -> None:
        self.session, self.change, settings = session, change, change.settings
        require_same_parent(change, Target(session.library, change.place))
        self._is_drawn = not settings.get("cases")
        if self._is_drawn and (not change.all("confirmed") or change.stage == INSUFFICIENT):
            drawing.draw(change, self._past)
        path = change.folder / drawing.FILE if self._is_drawn else session.project.root / settings["cases"]
        self.suite = read_suite(session.library, path, settings.get("model"))
        self.pool = Pool(session, settings.get("budget"), runs_folder(change) / "spent.jsonl")
        self.bench = Bench(change, self.pool, self.suite, jobs)
        self.slices = Slices.of(change, self.suite.cases)
        self._asker = Asker(self.pool, change.name, settings.get("model"))

    @cached_property
    def _past(self) -> list[Piece]:
        return drawing.pieces_for(self.session, self.change)

    async def advance(self) -> None:
        change = self.change
        if change.all("confirmed"):
            await self._try()
            return
        last = change.last("diagnosed")
        has_turns = last.get("stopped") == "turn_limit" and change.settings.get("turns", 0) > last.get("turns", 0)
        if not change.is_draft and (not last or has_turns or answers.has_news(change)):
            await self._diagnose()
        self.slices.record(change)
        if change.stage == CONTRACT and not (change.folder / contract.FILE).is_file():
            self._write_contract(change.last("diagnosed"))

    def require_means(self) -> None:
        """For the calls that come after runs have been paid for."""
        for prompt in ("diagnose", "edit"):
            self._asker.agent(prompt)[1].require_usable(self.pool.budget)

    async def _diagnose(self) -> None:
        change, bench = self.change, self.bench
        self.require_means()
        if not self.slices.among(TRIGGER):
            if not (cases := self.slices.among(None, *VALIDATION)):
                raise BadInput("Every case is locked, so there is none to diagnose from. Mark one `slice: trigger`.")
            screen = await bench.carry_out(bench.evaluation("diagnosis", {}, cases, 1))
            self.slices = self.slices.screened({run.staged.case.name: _value(screen, run) for run in screen.runs})
        self.slices.record(change)
        triggers = await self._triggers()
        line = await diagnose(change, self._asker, self._evidence(triggers))
        if line["decision"] == REVISE:
            self._write_contract(line)
        change.add(
            "diagnosed",
            **line,
            turns=change.settings.get("turns", 0),
            usd_per_run=triggers.mean_cost(),
            **self._spent(),
        )

    async def _triggers(self) -> Evaluation:
        return await self.bench.carry_out(
            self.bench.evaluation("diagnosis", {}, self.slices.among(TRIGGER), self.suite.repeats)
        )

    def _evidence(self, triggers: Evaluation) -> Evidence:
        history = {drawing.case_name(one): one.incidents for one in self._past} if self._is_drawn else {}
        return Evidence.of(self.bench, triggers, history)

    def _spent(self) -> dict[str, Any]:
        """On this change so far."""
        return {"tokens": self.pool.tokens, "usd": round(self.pool.spent, 6) if self.pool.is_priced else None}

    def _write_contract(self, diagnosis: Line) -> None:
        change, target = self.change, self.bench.target
        files = draft_of(change) if change.is_draft else self.bench.parent
        values: dict[str, Any] = {
            "owner": "skill",
            "scope": {"files": [target.home + path for path in files if path.endswith(".md")], "words": DEFAULT_WORDS},
            **asdict(Terms()),
            "target_weight": _TARGETS_WEIGHT if self._is_drawn else 0,
            "candidates": DEFAULT_CANDIDATES,
            "repeats": self.suite.repeats,
        }
        values |= {key: one for key, one in change.settings.items() if key in values or key == "rollouts"}
        if change.is_draft:  # no agent states its aim, since a skill must not be scored on its own opinions
            step, size = change.opening["step"], max(changed_words(self.bench.parent, files), 1)
            values |= {"problem": f"The step {step} has struggled; see CANDIDATE.md.", "invariants": []}
            values |= {
                "target": "The step's work scores higher on cases that the drafter never saw.",
                "target_weight": 0,
            }
            values |= {"hypothesis": "Told of its failure modes, the agent avoids them.", "candidates": 1}
            values["scope"]["words"] = size
        else:
            values |= {key: diagnosis[key] for key in ("problem", "target", "invariants", "hypothesis")}
        sizes = (len(self.slices.among(*VALIDATION)), len(self.slices.among(LOCKED)), values["candidates"])
        values.setdefault("rollouts", max(contract.rollouts(values["repeats"], *sizes), DEFAULT_ROLLOUTS))
        contract.write(change, values)

    def outlook(self) -> list[str]:
        """What confirming the contract would lead to."""
        agreed, cases, locked = self._vetted(), self.slices.among(*VALIDATION), self.slices.among(LOCKED)
        candidates = 1 if self.change.is_draft else agreed.candidates
        runs = contract.rollouts(agreed.repeats, len(cases), len(locked), candidates)
        said = [
            f"Cases: {len(self.slices.among(TRIGGER))} triggering, {len(cases)} for validation, {len(locked)} locked."
        ]
        if len(cases) < (fewest := agreed.terms.fewest_cases(candidates + earlier_looks(self.change, cases))):
            return [
                *said,
                f"No promotion is possible with under {fewest} for validation, so no run will be made until there are.",
            ]
        each = self.change.last("diagnosed").get("usd_per_run")
        cost = f", at about {dollars(each * runs)}, and more for invariants" if each else ""
        return [*said, f"The trial of {count(candidates, 'candidate')} takes up to {count(runs, 'run')}{cost}."]

    def _vetted(self) -> Contract:
        agreed, target = Contract.of(self.session.library, self.change), self.bench.target
        name, files = (
            f"{self.change.address}/{contract.FILE}",
            draft_of(self.change) if self.change.is_draft else self.bench.parent,
        )
        for path in (one for one in agreed.said["scope"]["files"] if one not in [target.home + own for own in files]):
            raise BadInput(f"{name}: {path} is no part of {target.place}. Remove it from `scope`.")
        for words in agreed.lost_words(files):
            raise BadInput(f"{name}: an invariant keeps words that {target.place} lacks: {words}. Copy them exactly.")
        self.bench.assessor.require_programs([agreed.invariants])
        return agreed

    def confirm(self, author: str) -> None:
        change = self.change
        if change.stage != CONTRACT or answers.has_news(change) or not (change.folder / contract.FILE).is_file():
            raise BadInput(f"{change.name} has no contract that is ready to confirm. Leave out --confirm to go on.")
        agreed = self._vetted()
        self.slices.record(change)
        change.add("confirmed", contract=agreed.said, slices=self.slices.digests, author=author)

    async def _try(self) -> None:
        change, bench, agreed = self.change, self.bench, Contract.of(self.session.library, self.change)
        self.slices.record(change)
        if change.is_draft:
            files = draft_of(change)
            if (version := keep(self.session.project, files)) != change.last("proposed").get("candidate"):
                change.add(
                    "proposed", candidate=version, summary="The draft.", diff=bench.target.diff(bench.parent, files)
                )
        elif not change.all("tried"):
            await Editor(bench, self._asker, agreed).propose(self._evidence(await self._triggers()))
        proposed = [one for one in change.all("proposed") if one["candidate"]]
        versions = {f"candidate-{n}": one["candidate"] for n, one in enumerate(proposed, 1)}
        versions = dict(list(versions.items())[-1:]) if change.is_draft else versions
        last = change.last("tried")
        is_news = change.last("proposed", "tried") is not last or (
            last["outcome"] == INSUFFICIENT and last["slices"]["validation"] != self.slices.digests["validation"]
        )
        if is_news:
            found = await Trial(bench, agreed, self.slices, versions).carry_out()
            diff = next((one["diff"] for one in proposed if one["candidate"] == found["candidate"]), "")
            change.add(
                "tried", target=change.place, parent=change.opening["parent"], diff=diff, **found, **self._spent()
            )


def rehearse(session: Session, opening: Line, given: dict[str, Any]) -> None:
    """Meets what is wrong with a change's cases or models, before it is opened."""
    ledger = Ledger(session.project)
    ledger.lines += [{"kind": "opened", **opening}, {"kind": "settings", "change": opening["change"], "given": given}]
    change = ledger.changes[opening["change"]]
    is_new = not change.folder.exists()
    try:
        Improvement(session, change, 1).require_means()
    except BaseException:
        if is_new:
            shutil.rmtree(change.folder, ignore_errors=True)
        raise


def _value(evaluation: Evaluation, run: Run) -> float:
    score = evaluation.score_of(run)
    return 1.0 if score is None or score.value is None else score.value
