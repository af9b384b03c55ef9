"""Scores finished work, first by assertions and then by a judge."""

from __future__ import annotations

import asyncio
import os
import re
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any

from onetask.agent import Assignment, Attachment, Result, Session
from onetask.agent.journal import bills_in
from onetask.agent.loop import invoke_subagent
from onetask.agent.request import PromptTooLong
from onetask.apps.boot import Boot, booting
from onetask.apps.judge import (
    MAX_UNSHOWN_NAMES,
    READERS,
    AppJudge,
    RunningApp,
    as_attachments,
    can_load_pages,
    describe_loss,
    fit_source,
    with_restarts,
)
from onetask.engine.gate import should_stop_retrying
from onetask.engine.pool import PROVIDER_FAULTS, Pool
from onetask.engine.rules import JUDGE_TRIES
from onetask.errors import BadInput, OnetaskError, Problem, Stopped
from onetask.events import Finished, Started
from onetask.lab.evals.bundles import EVALS, kept_in, load, save
from onetask.lab.evals.criteria import TEXT, Assertion, Command, Criteria, Requirement, read_rubric, try_it
from onetask.lab.evals.runs import for_scoring
from onetask.lab.evals.work import Task, Work, scratch, sweep_scratch
from onetask.library import MESSAGES, Library
from onetask.library.prompt import Prompt
from onetask.models import Model, Usage
from onetask.models.protocol import Unacceptable
from onetask.project import BRIEF, Project
from onetask.project.files import FORMAT, JsonLinesFile, digest, digest_file, now, write_atomic
from onetask.project.source import dump_yaml
from onetask.sandbox import Area, Writable
from onetask.schema import Schema, object_schema
from onetask.store.verdicts import SCORE
from onetask.tools.browser import AppLost
from onetask.tools.grant import BROWSER
from onetask.tools.scope import Scope
from onetask.workflow.expand import ShownFile
from onetask.workflow.spec import BROWSER_VIEW, CODE_VIEW

SCORED, NOTHING, GATED, UNSCORED, LEFT_OUT = "scored", "nothing", "failed_gate", "unscored", "left_out"
BOOT = "the boot check"


@dataclass(frozen=True)
class AssertionResult:
    name: str
    weight: float  # with none, it belongs to the gate
    value: float
    problems: list[str]


@dataclass(frozen=True)
class Pass:
    scores: dict[str, float]
    evidence: dict[str, str]


@dataclass(frozen=True)
class Score:
    standard: Criteria
    stopped: str = ""
    is_nothing: bool = False
    is_whole: bool = True  # else a stage has yet to run
    tried: list[AssertionResult] = field(default_factory=list)
    passes: list[Pass] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # why, for each pass that was
    outage: str | None = None  # why, if the provider or the browser cut a pass short, which may be tried again
    pictures: list[str] = field(default_factory=list)  # from the work's store
    usage: Usage = field(default_factory=Usage)

    @property
    def status(self) -> str:
        if self.stopped or self.is_nothing:
            return LEFT_OUT if self.stopped else NOTHING
        if any(one.value < 1 for one in self.tried if not one.weight):
            return GATED
        return SCORED if self.is_whole and (self.passes or not self.standard.requirements) else UNSCORED

    @property
    def totals(self) -> list[float]:
        """One for each pass that counts; a single one where no judge has a say; none if it has no score."""
        if self.status != SCORED:
            return [] if self.status in (UNSCORED, LEFT_OUT) else [0.0]
        earned, weight = sum(one.weight * one.value for one in self.tried), sum(one.weight for one in self.tried)
        judged = sum(one.weight for one in self.standard.requirements)
        return [round((earned + judged * one) / (weight + judged), 9) for one in self.opinions or [0]]

    @property
    def opinions(self) -> list[float]:
        """The judge's part alone, for each pass."""
        wanted = self.standard.requirements
        return [fmean([one.scores[r.name] for r in wanted], [r.weight for r in wanted]) for one in self.passes]

    @property
    def value(self) -> float | None:
        return round(fmean(self.totals), 9) if self.totals else None

    @property
    def why(self) -> str:
        """In a few words, unless there is nothing to explain."""
        if self.stopped:
            return f"left out, as its run ended with: {self.stopped}"
        if self.status == GATED:
            failed = next(one for one in self.tried if not one.weight and one.value < 1)
            return f"fails {failed.name}"
        if self.status == UNSCORED:
            return "every pass of the judge was dropped" if self.is_whole else "not scored yet"
        return "nothing to show" if self.is_nothing else ""


JUDGE = "score/judge"
DEFAULT_PASSES = 3


@dataclass(frozen=True)
class Judge:
    agent: Prompt
    model: Model
    passes: int
    view: str  # of an app
    version: str  # of its prompt, and the words in which it is asked


async def until_usable(ask: Callable[[int, Sequence[str]], Awaitable[Result]]) -> Result:
    """`ask` is given the number of the try, and what was wrong with the last."""
    results = [await ask(0, ())]
    while not (results[-1].ok or len(results) == JUDGE_TRIES or should_stop_retrying(results)):
        results.append(await ask(len(results), results[-1].problems))
    return results[-1]


@dataclass(frozen=True)
class Judging:
    judge: Judge
    work: Work
    requirements: Sequence[Requirement]

    @property
    def view(self) -> str | None:
        return self.judge.view if self.work.order.app else None

    @cached_property
    def folder(self) -> Path:
        """Named after all that shapes a reply. Weights do not, so changing them costs nothing."""
        order, model = self.work.order, self.judge.model
        asked = [order.brief, order.task, [(one.path, one.digest) for one in order.references]]
        judge = [self.judge.version, model.id, model.endpoint or model.cloud, self.view]
        key = digest([self.work.digest, asked, judge, [one.as_told for one in self.requirements]])
        return self.work.store / f"judge-{key}"

    async def hear(self, session: Session, number: int, app: RunningApp) -> Result:
        files, unshown = self._exhibit(app.boot)
        say, order = session.library.message, self.work.order
        request = say(
            "score",
            task=order.task,
            view=self.view,
            delivers=list(order.delivers),
            references=[one.name for one in files if not one.essential],
            unshown=unshown[:MAX_UNSHOWN_NAMES],
            count=len(unshown),
            console=app.boot.words,
            requirements=[one.as_told for one in self.requirements],
        )

        async def invoke(job: Assignment) -> Result:
            agent = replace(self.judge.agent, output=None)
            return await invoke_subagent(agent, request, model=self.judge.model.name, _assignment=job)

        async def ask(attempt: int, problems: Sequence[str]) -> Result:
            with scratch(session.project) as root:
                self.work.copy_to(root, list(self.work.delivered) if unshown else [])
                job = Assignment(
                    session,
                    self.work.name,
                    Scope(root),
                    files,
                    self._schema(),
                    [say("judge_again", problems=list(problems))],
                    has_twins=self.judge.passes > 1,
                    journal=self.folder / f"{number}-{attempt}.jsonl",
                    withheld=(*(() if unshown else READERS), *(() if self.view == BROWSER_VIEW else (BROWSER,))),
                    is_verdict=True,
                )
                return await (app.visit(job, invoke) if self.view == BROWSER_VIEW else invoke(job))

        return await until_usable(ask)

    def _exhibit(self, boot: Boot) -> tuple[list[Attachment], list[str]]:
        order, delivered = self.work.order, self.work.delivered
        files = [Attachment(BRIEF, order.brief)] if order.brief else []
        for one in (one for one in order.references if one.path != BRIEF):
            name = f"{one.path} (as it was given)" if one.path in delivered else one.path
            files.append(replace(ShownFile.whole(one).attached(), name=name))
        files += as_attachments(boot.pictures) if self.view not in (None, CODE_VIEW) else []
        if self.view == BROWSER_VIEW:
            return files, []
        shown, unshown = fit_source([ShownFile.whole(one) for one in delivered.values()], takes_documents=not order.app)
        return files + shown, unshown

    def _schema(self) -> Schema:
        """Evidence comes before a score."""
        each = object_schema("evidence", "score", evidence={"type": "string"}, score=SCORE)
        names = [one.name for one in self.requirements]
        properties: dict[str, Any] = dict.fromkeys(names, each)
        return object_schema(*names) | {"properties": properties}


DERIVER = "score/requirements"
_PREAMBLE = (
    "# Model-authored, from a brief. All work on that brief is scored by these. Edit them, and it is scored again.\n"
)


@dataclass(frozen=True)
class Derivation:
    library: Library
    order: Task
    model: Model

    @property
    def file(self) -> Path:
        """Not named after the model, so that a change of judge changes nothing else. Only nonsense is kept apart."""
        order = self.order
        references = [(one.path, one.digest) for one in order.references if one.path != BRIEF]
        key = digest([order.brief, order.task, "app" if order.app else list(order.delivers), references])
        return self.library.project.root / EVALS / "requirements" / f"{key}{'-tiny' * (self.model.name == 'tiny')}.yaml"

    def settled(self, standard: Criteria) -> Criteria:
        """With the derived requirements among its own, if they exist yet."""
        if not (standard.to_derive and self.file.is_file()):
            return standard
        return replace(standard, to_derive=0, is_derived=True) + read_rubric(
            self.library, self.file, standard.to_derive
        )

    async def derive(self, pool: Pool, name: str) -> None:
        order, project, who = self.order, self.library.project, f"{name} (requirements)"
        agent, say = self.library.prompt(DERIVER), self.library.message
        if agent.output is None:
            raise BadInput(agent.problem(["output"], "needs its `output`", "Restore it from the built-in file."))
        files = [
            Attachment(BRIEF, order.brief),
            *(ShownFile.whole(one).attached() for one in order.references if one.path != BRIEF),
        ]
        request = say("derive", task=order.task, is_app=bool(order.app), delivers=list(order.delivers))
        journal = project.private("journals", ".requirements", digest([self.file.stem, agent.digest, self.model.id]))
        pool.session.sink(Started(who, "drawing them from the brief"))
        async with pool.branch(who) as session:

            async def ask(attempt: int, problems: Sequence[str]) -> Result:
                with scratch(project) as root:
                    notes, path = [say("judge_again", problems=list(problems))], journal / f"{attempt}.jsonl"
                    job = Assignment(session, who, Scope(root), files, notes=notes, journal=path)
                    return await invoke_subagent(agent, request, model=self.model.name, _assignment=job)

            result = await until_usable(ask)
        if result.ok:
            listed = enumerate(result.data["requirements"], 1)
            found = {f"R{n}": {"description": one["requirement"], "weight": one["weight"]} for n, one in listed}
            data = {"format": FORMAT, "description": f"For: {order.brief[:300]}", "requirements": found}
            write_atomic(self.file, _PREAMBLE + dump_yaml(data))
        for path in journal.glob("*.jsonl"):  # so that deleting the file asks afresh
            path.unlink()
        if not result.ok:
            hint = "Try again, choose another --judge, or name a rubric."
            raise OnetaskError(f"No requirements could be drawn for {name}. {' '.join(result.problems)} {hint}")
        pool.session.sink(Finished(who, f"fixed in {project.name_of(self.file)}"))


_FILE = f"{EVALS}/ratings.jsonl"
_MEND = "Remove that line."


class Ratings:
    def __init__(self, project: Project) -> None:
        self._project, self._lines = project, JsonLinesFile(project.root / _FILE, _FILE, _MEND)
        self._given: dict[str, dict[str, dict[str, float]]] = {}  # by folder, content and person: the latest
        self._read()

    def add(self, folder: Path, person: str, score: float) -> None:
        with self._project.lock("ratings"):
            self._read()
            line = {"work": self._name(folder), "digest": self._digest(folder), "person": person, "score": score}
            self._lines.append({"kind": "rated", "at": now(), **line})

    def of(self, folder: Path) -> float | None:
        """The mean over people."""
        name = self._name(folder)
        by_person = self._given[name].get(self._digest(folder)) if name in self._given else None
        return fmean(by_person.values()) if by_person else None

    def _name(self, folder: Path) -> str:
        return Path(os.path.relpath(folder, self._project.root)).as_posix()

    def _digest(self, folder: Path) -> str:
        return digest({path: digest_file(folder / path) for path in kept_in(folder, self._project)})

    def _read(self) -> None:
        for line in self._lines.read():
            try:
                by_person = self._given.setdefault(line["work"], {}).setdefault(line["digest"], {})
                by_person[line["person"]] = float(line["score"])
            except (KeyError, TypeError, ValueError) as error:
                raise BadInput(Problem(_FILE, None, f"a line is damaged: {str(line)[:80]}", _MEND)) from error


_MOST_PROBLEMS, _LONGEST_PROBLEM = 30, 4000


@dataclass
class Scorer:
    pool: Pool
    judge: Judge
    has_browser: bool = True

    def __post_init__(self) -> None:
        # An app that timed out only because others were starting beside it would get a false 0.
        self._boots = asyncio.Semaphore(max((os.cpu_count() or 1) // 2, 1))

    def stored(self, work: Work, standard: Criteria) -> Score:
        """As far as it has got. It runs nothing."""
        if work.stopped:
            return Score(standard, stopped=work.stopped)
        if work.is_nothing:
            return Score(standard, is_nothing=True)
        score = Score(standard, is_whole=not standard.to_derive)
        for assertion in standard.assertions:
            if found := load(_tried_file(work, assertion), "value", "problems"):
                score.tried.append(AssertionResult(assertion.name, assertion.weight, found["value"], found["problems"]))
        is_whole = score.is_whole and len(score.tried) == len(standard.assertions)
        if work.order.app and (boot := load(file := _boot_file(work), "failure", "words", "pictures")):
            lead = self.pool.session.library.message("boot_failed", why=boot["failure"]) if boot["failure"] else ""
            score.tried.insert(
                0, AssertionResult(BOOT, 0, float(not lead), [f"{lead}\n{boot['words']}".strip()] * bool(lead))
            )
            score.pictures.extend(f"{file.stem}-{name}.png" for name in boot["pictures"])
        elif work.order.app:
            is_whole = False
        if score.status == GATED or not standard.requirements:
            return replace(score, is_whole=is_whole or score.status == GATED)
        return self._with_passes(replace(score, is_whole=is_whole), Judging(self.judge, work, standard.requirements))

    def is_due(self, work: Work, standard: Criteria) -> bool:
        score = self.stored(work, standard)
        return not score.is_whole or bool(score.outage)

    def forget_doubts(self, work: Work, standard: Criteria, only_passes: bool) -> None:
        """So that commands, checks and the boot check run again, and dropped passes are asked for again."""
        for file in () if only_passes else (*work.store.glob("check-*.json"), *work.store.glob("boot-*")):
            file.unlink()
        for file in self._pass_files(Judging(self.judge, work, standard.requirements)):
            if "dropped" in (load(file) or {}):
                for one in (*file.parent.glob(f"{file.stem}-*.jsonl"), file):
                    one.unlink()

    async def score(self, work: Work, standard: Criteria) -> Score:
        if not self.is_due(work, standard):
            return self.stored(work, standard)
        for assertion in standard.assertions:
            if not (file := _tried_file(work, assertion)).is_file():
                value, problems = await try_it(self.pool.session, work, assertion.test)
                save(file, {"value": value, "problems": [_clipped(one) for one in problems[:_MOST_PROBLEMS]]})
        hearing = Judging(self.judge, work, standard.requirements)
        app = await self._try_app(hearing, standard) if work.order.app else RunningApp(Boot())
        if app and hearing.view != BROWSER_VIEW:
            await self._hear(hearing, standard, app)
        return self.stored(work, standard)

    async def _try_app(self, hearing: Judging, standard: Criteria) -> RunningApp | None:
        """Store the app's boot check, and hear the judges that use it while it runs. Returns None if it was lost."""
        work = hearing.work
        loads_page = self.has_browser or bool(standard.requirements and hearing.view != CODE_VIEW)

        async def use(app: RunningApp) -> RunningApp:
            boot, file = app.boot, _boot_file(work)
            for name, picture in boot.pictures.items():
                write_atomic(file.with_name(f"{file.stem}-{name}.png"), picture)
            save(file, {"failure": boot.failure, "words": _clipped(boot.words), "pictures": list(boot.pictures)})
            if hearing.view == BROWSER_VIEW:
                await self._hear(hearing, standard, app)
            return app

        try:
            return await with_restarts(self.pool.session, work.name, partial(self._booted, work, loads_page), use)
        except AppLost as loss:
            if not (standard.requirements and self._due_passes(hearing)):
                raise Stopped("environment", f"{work.name}: {describe_loss(loss)}") from loss
            for number in self._due_passes(hearing):
                save(hearing.folder / f"{number}.json", {"dropped": describe_loss(loss), "outage": True})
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

    def _due_passes(self, hearing: Judging) -> list[int]:
        """Return the numbers of the passes that were never made, or that an outage cut short."""
        files = enumerate(self._pass_files(hearing), 1)
        return [number for number, file in files if (load(file) or {"outage": True}).get("outage")]

    async def _hear(self, hearing: Judging, standard: Criteria, app: RunningApp) -> None:
        """A pass that fails must not cancel its fellows, whose calls are already paid for."""
        if not standard.requirements or self.stored(hearing.work, standard).status == GATED:
            return
        passes = (self._pass(hearing, number, app) for number in self._due_passes(hearing))
        outcomes = await asyncio.gather(*passes, return_exceptions=True)
        for error in (one for one in outcomes if isinstance(one, BaseException)):
            raise error

    async def _pass(self, hearing: Judging, number: int, app: RunningApp) -> None:
        file = hearing.folder / f"{number}.json"
        try:
            async with self.pool.branch(hearing.work.name) as session:
                result = await hearing.hear(session, number, app)
        except (PromptTooLong, Unacceptable) as error:
            save(file, {"dropped": str(error), "outage": False})
        except Stopped as stop:
            if stop.reason not in PROVIDER_FAULTS or stop is self.pool.error:
                raise
            save(file, {"dropped": str(stop), "outage": True})
        else:
            if not result.ok:
                return save(file, {"dropped": " ".join(result.problems), "outage": False})
            said = result.data.items()
            save(file, asdict(Pass({n: one["score"] / 10 for n, one in said}, {n: one["evidence"] for n, one in said})))

    def _pass_files(self, hearing: Judging) -> Iterable[Path]:
        return (hearing.folder / f"{number}.json" for number in range(1, self.judge.passes + 1))

    def _with_passes(self, score: Score, hearing: Judging) -> Score:
        for file in self._pass_files(hearing):
            if (found := load(file)) is None:
                score = replace(score, is_whole=False)
            elif "dropped" in found:
                score.dropped.append(found["dropped"])
                score = replace(score, outage=found["dropped"]) if found.get("outage") else score
            elif found := load(file, "scores", "evidence"):
                score.passes.append(Pass(found["scores"], found["evidence"]))
        return replace(score, usage=sum((bill.usage for bill in bills_in(self.journals(hearing))), Usage()))

    def journals(self, hearing: Judging) -> list[Path]:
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


class Assessor:
    def __init__(self, pool: Pool, model: str | None, passes: int | None, view: str | None) -> None:
        self.pool, self._session = pool, pool.session
        agent = self._session.library.prompt(JUDGE)
        self._session.library.vet_messages()
        version = digest([agent.digest, self._session.library.table(MESSAGES, TEXT)["score"]])
        self.judge = Judge(
            agent, self._session.model_for(agent, model), int(passes or DEFAULT_PASSES), view or BROWSER_VIEW, version
        )
        self.scorer, self._ratings = Scorer(pool, self.judge), Ratings(self._session.project)
        self._settled: dict[tuple[Path, Criteria], Criteria] = {}

    def derivation(self, order: Task) -> Derivation:
        return Derivation(self._session.library, order.basis or order, self.judge.model)

    def settled(self, order: Task, standard: Criteria) -> Criteria:
        """Once read, requirements stay as they are for the rest of the command."""
        if not standard.to_derive:
            return standard
        derivation = self.derivation(order)
        if (found := self._settled.get(key := (derivation.file, standard))) is None or found.to_derive:
            found = self._settled[key] = derivation.settled(standard)
        return found

    def stored(self, work: Work, standard: Criteria) -> Score:
        return self.scorer.stored(work, self.settled(work.order, standard))

    def is_due(self, work: Work, standard: Criteria) -> bool:
        return self.scorer.is_due(work, self.settled(work.order, standard))

    def forget_doubts(self, work: Work, standard: Criteria, only_passes: bool = False) -> None:
        self.scorer.forget_doubts(work, self.settled(work.order, standard), only_passes)

    def require_programs(self, standards: Iterable[Criteria]) -> None:
        """Those that commands begin with. Any other is missed only when its command runs."""
        lines = (
            one.test.line for standard in standards for one in standard.assertions if isinstance(one.test, Command)
        )
        for word in {found[1] for line in lines if (found := re.match(r"\s*(\w[\w.+-]*)(\s|$)(?!\s*\()", line))}:
            if subprocess.run(["/bin/sh", "-c", 'command -v "$0"', word], capture_output=True, check=False).returncode:
                raise BadInput(f"An assertion runs `{word}`, which is not on PATH. Install it, or mend the command.")

    def require_means(self, due: Sequence[tuple[Task, Criteria]]) -> None:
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
            view = judge.view if is_judged else CODE_VIEW
            viewer = AppJudge("the score", judge.agent, judge.model, view, app.network, "--view", "--judge")
            self.scorer.has_browser = can_load_pages(session, [viewer])

    async def derive(self, due: Sequence[tuple[str, Task, Criteria]], at_once: int) -> None:
        wanted = ((name, self.derivation(order)) for name, order, standard in due if standard.to_derive)
        jobs = {one.file: partial(one.derive, self.pool, name) for name, one in wanted if not one.file.is_file()}
        await self.pool.carry_out(jobs.values(), at_once)
        for _, order, standard in due:
            self.settled(order, standard)

    async def score(self, work: Work, standard: Criteria, lead: str = "") -> None:
        self._session.sink(Started(work.name, "scoring"))
        score = await self.scorer.score(work, self.settled(work.order, standard))
        self.pool.note(score.outage)
        said = ", ".join(filter(None, ("" if score.value is None else f"scores {score.value:.3f}", score.why)))
        self._session.sink(Finished(work.name, lead + said, score.status == SCORED))

    def journals(self, work: Work, score: Score) -> list[Path]:
        return self.scorer.journals(Judging(self.judge, work, score.standard.requirements))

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
