"""What `score` and `eval` both do with finished work: choose a judge, fix the requirements, score, and describe it."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from onetask.errors import BadInput
from onetask.evals.deriving import Derivation
from onetask.evals.judging import DEFAULT_PASSES, JUDGE, Hearing, Judge
from onetask.evals.permissions import for_scoring
from onetask.evals.pool import Pool
from onetask.evals.ratings import Ratings
from onetask.evals.score import SCORED, Score
from onetask.evals.scoring import Scorer
from onetask.evals.standard import TEXT, Command, Standard
from onetask.evals.work import Order, Work, sweep_scratch
from onetask.events import Finished, Started
from onetask.library.library import MESSAGES
from onetask.project.files import digest
from onetask.workflow.preflight import Viewer, can_load_pages
from onetask.workflow.spec import LIVE, SOURCE


class Assessor:
    def __init__(self, pool: Pool, model: str | None, passes: int | None, view: str | None) -> None:
        self.pool, self._session = pool, pool.session
        agent = self._session.library.prompt(JUDGE)
        self._session.library.vet_messages()
        version = digest([agent.digest, self._session.library.table(MESSAGES, TEXT)["score"]])
        self.judge = Judge(
            agent, self._session.model_for(agent, model), int(passes or DEFAULT_PASSES), view or LIVE, version
        )
        self.scorer, self._ratings = Scorer(pool, self.judge), Ratings(self._session.project)
        self._settled: dict[tuple[Path, Standard], Standard] = {}

    def derivation(self, order: Order) -> Derivation:
        return Derivation(self._session.library, order.basis or order, self.judge.model)

    def settled(self, order: Order, standard: Standard) -> Standard:
        """Once read, requirements stay as they are for the rest of the command."""
        if not standard.to_derive:
            return standard
        derivation = self.derivation(order)
        if (found := self._settled.get(key := (derivation.file, standard))) is None or found.to_derive:
            found = self._settled[key] = derivation.settled(standard)
        return found

    def stored(self, work: Work, standard: Standard) -> Score:
        return self.scorer.stored(work, self.settled(work.order, standard))

    def is_due(self, work: Work, standard: Standard) -> bool:
        return self.scorer.is_due(work, self.settled(work.order, standard))

    def forget_doubts(self, work: Work, standard: Standard, only_passes: bool = False) -> None:
        self.scorer.forget_doubts(work, self.settled(work.order, standard), only_passes)

    def require_programs(self, standards: Iterable[Standard]) -> None:
        """Those that commands begin with. Any other is missed only when its command runs."""
        lines = (
            one.test.line for standard in standards for one in standard.assertions if isinstance(one.test, Command)
        )
        for word in {found[1] for line in lines if (found := re.match(r"\s*(\w[\w.+-]*)(\s|$)(?!\s*\()", line))}:
            if subprocess.run(["/bin/sh", "-c", 'command -v "$0"', word], capture_output=True, check=False).returncode:
                raise BadInput(f"An assertion runs `{word}`, which is not on PATH. Install it, or mend the command.")

    def require_means(self, due: Sequence[tuple[Order, Standard]]) -> None:
        judge, session = self.judge, self._session
        sweep_scratch(session.project)
        is_judged = any(standard.needs_a_judge for _, standard in due)
        try:
            if is_judged:
                judge.model.require_usable(self.pool.budget)
        except BadInput as error:
            raise BadInput(f"For the judge: {error}".replace("--model", "--judge")) from error
        session.trust.require(one for order, standard in due for one in for_scoring(session, order, standard))
        has_command = any(isinstance(one.test, Command) for _, standard in due for one in standard.assertions)
        if has_command and (lack := session.kit.sandbox_lack):
            raise BadInput(f"An assertion runs a command. {lack}")
        if app := next((order.app for order, _ in due if order.app), None):
            view = judge.view if is_judged else SOURCE
            viewer = Viewer("the score", judge.agent, judge.model, view, app.network, "--view", "--judge")
            self.scorer.has_browser = can_load_pages(session, [viewer])

    async def derive(self, due: Sequence[tuple[str, Order, Standard]], at_once: int) -> None:
        wanted = ((name, self.derivation(order)) for name, order, standard in due if standard.to_derive)
        jobs = {one.file: partial(one.derive, self.pool, name) for name, one in wanted if not one.file.is_file()}
        await self.pool.carry_out(jobs.values(), at_once)
        for _, order, standard in due:
            self.settled(order, standard)

    async def score(self, work: Work, standard: Standard, lead: str = "") -> None:
        self._session.sink(Started(work.name, "scoring"))
        score = await self.scorer.score(work, self.settled(work.order, standard))
        self.pool.note(score.outage)
        said = ", ".join(filter(None, ("" if score.value is None else f"scores {score.value:.3f}", score.why)))
        self._session.sink(Finished(work.name, lead + said, score.status == SCORED))

    def journals(self, work: Work, score: Score) -> list[Path]:
        return self.scorer.journals(Hearing(self.judge, work, score.standard.requirements))

    def as_data(self) -> dict[str, Any]:
        judge = self.judge
        return {"model": judge.model.name, "passes": judge.passes, "view": judge.view, "prompt": judge.version}

    def describe(self, work: Work, score: Score, start: Path) -> dict[str, Any]:
        """Its paths are from `start`."""
        passes, derived = score.passes, self.derivation(work.order).file
        requirements = [
            {
                **{key: getattr(one, key) for key in ("name", "description", "weight")},
                "score": fmean(each.scores[one.name] for each in passes) if passes else None,
                "passes": [{"score": each.scores[one.name], "evidence": each.evidence[one.name]} for each in passes],
            }
            for one in score.standard.requirements
        ]
        return {
            "status": score.status,
            "why": score.why,
            "score": score.value,
            "passes": score.totals if passes else [],
            "dropped": score.dropped,
            "assertions": [asdict(one) for one in score.tried],
            "requirements": requirements,
            "requirements_version": score.standard.version,
            "derived_requirements": relative(derived, start) if score.standard.is_derived else None,
            "judge_score": fmean(score.opinions) if passes else None,
            "judge_usage": asdict(score.usage),
            "person_score": self._ratings.of(work.folder),
            "screenshots": [relative(work.store / name, start) for name in score.pictures],
        }


def relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()
