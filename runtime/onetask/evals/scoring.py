"""Scoring in two stages. Each result is stored under a digest of what it came from, so none is bought twice."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from onetask.checks.boot import Boot, booting
from onetask.errors import Stopped
from onetask.evals.bundles import load, save
from onetask.evals.checking import try_it
from onetask.evals.judging import Hearing, Judge
from onetask.evals.pool import PROVIDERS_FAULTS, Pool
from onetask.evals.score import BOOT, GATED, Pass, Score, Tried
from onetask.evals.standard import Assertion, Standard
from onetask.evals.work import Work, scratch
from onetask.models import Usage
from onetask.models.protocol import Unacceptable
from onetask.project.files import digest, write_atomic
from onetask.sandbox import Area, Writable
from onetask.task.journal import bills_in
from onetask.task.opening import Overfull
from onetask.tools.tab import AppLost
from onetask.workflow.app_visits import RunningApp, in_words, with_restarts
from onetask.workflow.spec import LIVE, SOURCE

_MOST_PROBLEMS, _LONGEST_PROBLEM = 30, 4000


@dataclass
class Scorer:
    pool: Pool
    judge: Judge
    has_browser: bool = True

    def __post_init__(self) -> None:
        # An app that timed out only because others were starting beside it would get a false 0.
        self._boots = asyncio.Semaphore(max((os.cpu_count() or 1) // 2, 1))

    def stored(self, work: Work, standard: Standard) -> Score:
        """As far as it has got. It runs nothing."""
        if work.stopped:
            return Score(standard, stopped=work.stopped)
        if work.is_nothing:
            return Score(standard, is_nothing=True)
        score = Score(standard, is_whole=not standard.to_derive)
        for assertion in standard.assertions:
            if found := load(_tried_file(work, assertion), "value", "problems"):
                score.tried.append(Tried(assertion.name, assertion.weight, found["value"], found["problems"]))
        is_whole = score.is_whole and len(score.tried) == len(standard.assertions)
        if work.order.app and (boot := load(file := _boot_file(work), "failure", "words", "pictures")):
            lead = self.pool.session.library.message("boot_failed", why=boot["failure"]) if boot["failure"] else ""
            score.tried.insert(0, Tried(BOOT, 0, float(not lead), [f"{lead}\n{boot['words']}".strip()] * bool(lead)))
            score.pictures.extend(f"{file.stem}-{name}.png" for name in boot["pictures"])
        elif work.order.app:
            is_whole = False
        if score.status == GATED or not standard.requirements:
            return replace(score, is_whole=is_whole or score.status == GATED)
        return self._with_passes(replace(score, is_whole=is_whole), Hearing(self.judge, work, standard.requirements))

    def is_due(self, work: Work, standard: Standard) -> bool:
        score = self.stored(work, standard)
        return not score.is_whole or bool(score.outage)

    def forget_doubts(self, work: Work, standard: Standard, only_passes: bool) -> None:
        """So that commands, checks and the boot check run again, and dropped passes are asked for again."""
        for file in () if only_passes else (*work.store.glob("check-*.json"), *work.store.glob("boot-*")):
            file.unlink()
        for file in self._pass_files(Hearing(self.judge, work, standard.requirements)):
            if "dropped" in (load(file) or {}):
                for one in (*file.parent.glob(f"{file.stem}-*.jsonl"), file):
                    one.unlink()

    async def score(self, work: Work, standard: Standard) -> Score:
        if not self.is_due(work, standard):
            return self.stored(work, standard)
        for assertion in standard.assertions:
            if not (file := _tried_file(work, assertion)).is_file():
                value, problems = await try_it(self.pool.session, work, assertion.test)
                save(file, {"value": value, "problems": [_clipped(one) for one in problems[:_MOST_PROBLEMS]]})
        hearing = Hearing(self.judge, work, standard.requirements)
        app = await self._try_app(hearing, standard) if work.order.app else RunningApp(Boot())
        if app and hearing.view != LIVE:
            await self._hear(hearing, standard, app)
        return self.stored(work, standard)

    async def _try_app(self, hearing: Hearing, standard: Standard) -> RunningApp | None:
        """Store the app's boot check, and hear the judges that use it while it runs. Returns None if it was lost."""
        work = hearing.work
        loads_page = self.has_browser or bool(standard.requirements and hearing.view != SOURCE)

        async def use(app: RunningApp) -> RunningApp:
            boot, file = app.boot, _boot_file(work)
            for name, picture in boot.pictures.items():
                write_atomic(file.with_name(f"{file.stem}-{name}.png"), picture)
            save(file, {"failure": boot.failure, "words": _clipped(boot.words), "pictures": list(boot.pictures)})
            if hearing.view == LIVE:
                await self._hear(hearing, standard, app)
            return app

        try:
            return await with_restarts(self.pool.session, work.name, partial(self._booted, work, loads_page), use)
        except AppLost as loss:
            if not (standard.requirements and self._due_passes(hearing)):
                raise Stopped("environment", f"{work.name}: {in_words(loss)}") from loss
            for number in self._due_passes(hearing):
                save(hearing.folder / f"{number}.json", {"dropped": in_words(loss), "outage": True})
            return None

    @asynccontextmanager
    async def _booted(self, work: Work, loads_page: bool) -> AsyncIterator[RunningApp]:
        app, session = work.order.app, self.pool.session
        assert app
        async with AsyncExitStack() as stack:
            async with self._boots:
                root = stack.enter_context(scratch(session.project))
                await asyncio.to_thread(work.copy_to, root, [one for one in work.paths if one.startswith(app.folder)])
                folder, network = root / app.folder, session.consent.allow_network or app.network
                area = Area(folder, session.project.root, Writable([folder]), network=network)
                boot = await stack.enter_async_context(booting(app.build, app.start, area, session.consent, loads_page))
            yield RunningApp(boot, folder)

    def _due_passes(self, hearing: Hearing) -> list[int]:
        """Return the numbers of the passes that were never made, or that an outage cut short."""
        files = enumerate(self._pass_files(hearing), 1)
        return [number for number, file in files if (load(file) or {"outage": True}).get("outage")]

    async def _hear(self, hearing: Hearing, standard: Standard, app: RunningApp) -> None:
        """A pass that fails must not cancel its fellows, whose calls are already paid for."""
        if not standard.requirements or self.stored(hearing.work, standard).status == GATED:
            return
        passes = (self._pass(hearing, number, app) for number in self._due_passes(hearing))
        outcomes = await asyncio.gather(*passes, return_exceptions=True)
        for error in (one for one in outcomes if isinstance(one, BaseException)):
            raise error

    async def _pass(self, hearing: Hearing, number: int, app: RunningApp) -> None:
        file = hearing.folder / f"{number}.json"
        try:
            async with self.pool.branch(hearing.work.name) as session:
                result = await hearing.hear(session, number, app)
        except (Overfull, Unacceptable) as error:
            save(file, {"dropped": str(error), "outage": False})
        except Stopped as stop:
            if stop.reason not in PROVIDERS_FAULTS or stop is self.pool.error:
                raise
            save(file, {"dropped": str(stop), "outage": True})
        else:
            if not result.ok:
                return save(file, {"dropped": " ".join(result.problems), "outage": False})
            said = result.data.items()
            save(file, asdict(Pass({n: one["score"] / 10 for n, one in said}, {n: one["evidence"] for n, one in said})))

    def _pass_files(self, hearing: Hearing) -> Iterable[Path]:
        return (hearing.folder / f"{number}.json" for number in range(1, self.judge.passes + 1))

    def _with_passes(self, score: Score, hearing: Hearing) -> Score:
        for file in self._pass_files(hearing):
            if (found := load(file)) is None:
                score = replace(score, is_whole=False)
            elif "dropped" in found:
                score.dropped.append(found["dropped"])
                score = replace(score, outage=found["dropped"]) if found.get("outage") else score
            elif found := load(file, "scores", "evidence"):
                score.passes.append(Pass(found["scores"], found["evidence"]))
        return replace(score, usage=sum((bill.usage for bill in bills_in(self.journals(hearing))), Usage()))

    def journals(self, hearing: Hearing) -> list[Path]:
        return [path for file in self._pass_files(hearing) for path in sorted(file.parent.glob(f"{file.stem}-*.jsonl"))]


def _tried_file(work: Work, assertion: Assertion) -> Path:
    given = [one.digest for one in work.order.references]
    return work.store / f"check-{digest([work.files.digests(), given, assertion.test.digest])}.json"


def _boot_file(work: Work) -> Path:
    app = work.order.app
    assert app
    return work.store / f"boot-{digest([work.digest, app.folder, app.build, app.start])}.json"


def _clipped(text: str) -> str:
    half = _LONGEST_PROBLEM // 2
    return text if len(text) <= _LONGEST_PROBLEM else f"{text[:half]}\n[...]\n{text[-half:]}"
