"""Scores finished work in two stages: first by assertions, and then by a judge that is never told who made it.

Each result is stored under a digest of what it came from, so none is bought twice. Every figure runs from 0 to 1.
"""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

from onetask.agent import Attachment, Environment, Result, Reuse, Session, Task
from onetask.agent.journal import bills_in
from onetask.agent.loop import invoke_subagent
from onetask.agent.pool import PROVIDER_FAULTS, Pool
from onetask.agent.request import PromptTooLong
from onetask.agent.subagents import gather_all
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
from onetask.errors import BadInput, OnetaskError, Problem, Stopped
from onetask.events import Finished, Started
from onetask.lab.evals.bundles import EVALS, TEXT, Data, list_work_files, open_lines, relative
from onetask.lab.evals.criteria import Assertion, Criteria, Requirement, WorkflowChecks, read_rubric, run_assertion
from onetask.lab.evals.statistics import mean
from onetask.lab.evals.suite import is_built_in
from onetask.lab.evals.work import TaskSpec, Work, remove_stale_scratch, scratch_folder
from onetask.library import MESSAGES
from onetask.library.prompt import Prompt
from onetask.models import Usage
from onetask.models.protocol import Unacceptable
from onetask.project import BRIEF, Project
from onetask.project.files import FORMAT, digest, digest_file, load_json, now, save_json, write_atomic
from onetask.project.source import dump_yaml
from onetask.project.trust import Permission
from onetask.sandbox import Area, Writable
from onetask.schema import Schema, object_schema
from onetask.store.verdicts import JUDGE_TRIES, SCORE, should_stop_retrying
from onetask.tools.browser import AppLost
from onetask.tools.grant import BROWSER
from onetask.tools.scope import Scope
from onetask.workflow import permissions
from onetask.workflow.expand import ShownFile
from onetask.workflow.spec import BROWSER_VIEW, CODE_VIEW

SCORED, NOTHING, GATED, UNSCORED, LEFT_OUT = "scored", "nothing", "failed_gate", "unscored", "left_out"
BOOT = "the boot check"
DEFAULT_PASSES = 3
_JUDGE, _DERIVER = "score/judge", "score/requirements"
_RATINGS = f"{EVALS}/ratings.jsonl"
_DERIVED_PREAMBLE = (
    "# Model-authored, from a brief. All work on that brief is scored by these. Edit them, and it is scored again.\n"
)
_MOST_PROBLEMS, _LONGEST_PROBLEM = 30, 4000


@dataclass(frozen=True)
class AssertionResult:
    name: str
    weight: float  # 0 for an assertion of the gate
    value: float
    problems: list[str]


@dataclass
class Score:
    """A piece of work's score, as far as its two stages have got."""

    criteria: Criteria
    stopped: str = ""  # the reason, if the work was cut short and is left out
    is_empty: bool = False
    is_whole: bool = True  # false while a stage has yet to run
    assertions: list[AssertionResult] = field(default_factory=list)
    passes: list[Data] = field(default_factory=list)  # each reading by the judge: its `scores` and its `evidence`
    dropped: list[str] = field(default_factory=list)  # the reason for each pass that was dropped
    outage: str | None = None  # the reason, if the provider or the browser cut a pass short. It is tried again
    pictures: list[str] = field(default_factory=list)  # files in the work's store
    usage: Usage = field(default_factory=Usage)

    @property
    def failed_gate(self) -> AssertionResult | None:
        return next((one for one in self.assertions if not one.weight and one.value < 1), None)

    @property
    def status(self) -> str:
        if self.stopped:
            return LEFT_OUT
        if self.is_empty:
            return NOTHING
        if self.failed_gate:
            return GATED
        return SCORED if self.is_whole and (self.passes or not self.criteria.requirements) else UNSCORED

    @property
    def totals(self) -> list[float]:
        """The total by each pass. There is a single one if no judge has a say, and none if the work has no score."""
        if self.status != SCORED:
            return [] if self.status in (UNSCORED, LEFT_OUT) else [0.0]
        earned = sum(one.weight * one.value for one in self.assertions)
        judged = sum(one.weight for one in self.criteria.requirements)
        whole = sum(one.weight for one in self.assertions) + judged
        return [round((earned + judged * opinion) / whole, 9) for opinion in self.opinions or [0]]

    @property
    def opinions(self) -> list[float]:
        """The judge's part of the score alone, by each pass."""
        requirements = self.criteria.requirements
        weights = [one.weight for one in requirements]
        return [fmean([each["scores"][one.name] for one in requirements], weights) for each in self.passes]

    @property
    def value(self) -> float | None:
        return round(fmean(self.totals), 9) if self.totals else None

    @property
    def why(self) -> str:
        """A few words on why it scores 0 or has no score. It is empty otherwise."""
        if self.stopped:
            return f"left out, as its run ended with: {self.stopped}"
        if self.failed_gate:
            return f"fails {self.failed_gate.name}"
        if self.status == UNSCORED:
            return "every pass of the judge was dropped" if self.is_whole else "not scored yet"
        return "nothing to show" if self.is_empty else ""

    def marks(self, requirement: Requirement) -> list[Data]:
        """Returns each pass's score for one requirement, with its evidence."""
        name = requirement.name
        return [{"score": each["scores"][name], "evidence": each["evidence"][name]} for each in self.passes]


async def ask_until_usable(
    ask: Callable[..., Awaitable[Result]], task: Task, session: Session, name: str, journals: str
) -> Result:
    """Asks an agent again, saying what was wrong, until its reply is usable or its tries are used up.

    Each try gets an empty scratch folder, and a journal whose path is `journals` and then the number of the try.
    """
    results: list[Result] = []
    while not results or not (results[-1].ok or len(results) == JUDGE_TRIES or should_stop_retrying(results)):
        note = session.library.message("judge_again", problems=list(results[-1].problems) if results else [])
        with scratch_folder(session.project) as root:
            environment = Environment(session, name, Scope(root), Path(f"{journals}{len(results)}.jsonl"))
            results.append(await ask(replace(task, notes=[*task.notes, note]), environment=environment))
    return results[-1]


def require_output(agent: Prompt) -> Prompt:
    """Returns the prompt, unless a project's copy of it has lost the schema of its reply."""
    if agent.output is None:
        raise BadInput(agent.problem(["output"], "needs its `output`", "Restore it from the built-in file."))
    return agent


class Judge:
    """The agent and the model that score work. `view` is how it meets an app."""

    def __init__(self, session: Session, model: str | None, passes: int | None, view: str | None) -> None:
        self.agent, self._budget = session.library.prompt(_JUDGE), session.budget
        session.library.vet_messages()
        # The digest of its prompt, and of the words in which it is asked.
        self.version = digest([self.agent.digest, session.library.table(MESSAGES, TEXT)["score"]])
        self.model = session.model_for(self.agent, model)
        self.passes, self.view = int(passes or DEFAULT_PASSES), view or BROWSER_VIEW

    def as_data(self) -> Data:
        return {"model": self.model.name, "passes": self.passes, "view": self.view, "prompt": self.version}

    def preflight(self, lead: str = "For the judge:") -> None:
        """Raises BadInput if its model cannot be called."""
        try:
            self.model.require_usable(self._budget.stated)
        except BadInput as error:
            raise BadInput(f"{lead} {error}".replace("--model", "--judge")) from error


class Judging:
    """A judge's passes over one piece of work."""

    def __init__(self, judge: Judge, work: Work, requirements: Sequence[Requirement]) -> None:
        self.judge, self.work, self.requirements = judge, work, requirements
        self.view = judge.view if work.task.app else None

    @cached_property
    def files(self) -> list[Path]:
        """The file of each pass. Their folder is named after all that shapes a reply, which weights do not."""
        task, model = self.work.task, self.judge.model
        asked = [task.brief, task.instructions, [(one.path, one.digest) for one in task.references]]
        judge = [self.judge.version, model.id, model.endpoint or model.cloud, self.view]
        key = digest([self.work.digest, asked, judge, [one.for_judge for one in self.requirements]])
        return [self.work.store / f"judge-{key}" / f"{number}.json" for number in range(1, self.judge.passes + 1)]

    def due(self) -> list[Path]:
        """Returns the files of the passes that were never made, or that an outage cut short."""
        files = self.files if self.requirements else []
        return [file for file in files if not (stored := load_json(file)) or stored.get("outage")]

    def journals(self) -> list[Path]:
        return [journal for file in self.files for journal in _journals_beside(file)]

    async def make_pass(self, session: Session, file: Path, app: RunningApp) -> Result:
        spec, is_live = self.work.task, self.view == BROWSER_VIEW
        files, unshown = self._attachments(app.boot)
        request = session.library.message(
            "score",
            task=spec.instructions,
            view=self.view,
            delivers=list(spec.delivers),
            references=[one.name for one in files if not one.essential],
            unshown=unshown[:MAX_UNSHOWN_NAMES],
            count=len(unshown),
            console=app.boot.words,
            requirements=[one.for_judge for one in self.requirements],
        )
        agent = replace(self.judge.agent, output=None)
        withheld = (*(() if unshown else READERS), *(() if is_live else (BROWSER,)))

        async def ask(task: Task, environment: Environment) -> Result:
            async def invoke(environment: Environment) -> Result:
                return await invoke_subagent(agent, task, model=self.judge.model.name, environment=environment)

            self.work.copy_to(environment.scope.root, list(self.work.delivered) if unshown else [])
            environment = replace(environment, withheld=withheld)
            return await (app.visit(environment, invoke) if is_live else invoke(environment))

        task = Task(request, files, schema=self._schema(), is_verdict=True, reuse=Reuse(twins=self.judge.passes > 1))
        return await ask_until_usable(ask, task, session, self.work.name, f"{file.with_suffix('')}-")

    def _attachments(self, boot: Boot) -> tuple[list[Attachment], list[str]]:
        """Returns what the judge is shown, and the names of the delivered files that did not fit."""
        task, delivered = self.work.task, self.work.delivered
        files = [Attachment(BRIEF, task.brief)] if task.brief else []
        for source in task.sources:
            name = f"{source.path} (as it was given)" if source.path in delivered else source.path
            files.append(replace(ShownFile.whole(source).attached(), name=name))
        if self.view not in (None, CODE_VIEW):
            files += as_attachments(boot.pictures)
        if self.view == BROWSER_VIEW:
            return files, []
        shown, unshown = fit_source([ShownFile.whole(one) for one in delivered.values()], takes_documents=not task.app)
        return files + shown, unshown

    def _schema(self) -> Schema:
        """Returns the schema of the judge's reply, in which evidence comes before each score."""
        mark = object_schema("evidence", "score", evidence={"type": "string"}, score=SCORE)
        names = [one.name for one in self.requirements]
        return object_schema(*names) | {"properties": dict.fromkeys(names, mark)}


class Ratings:
    """People's own scores. Each holds for a folder's files as they then stood, and changes no score of the judge's."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._file = open_lines(project.root / _RATINGS, _RATINGS)
        self._scores: dict[str, dict[str, dict[str, float]]] = {}  # the latest, by folder, content and person
        self._read()

    def add(self, folder: Path, person: str, score: float) -> None:
        with self._project.lock("ratings"):
            self._read()
            work = {"work": relative(folder, self._project.root), "digest": self._digest(folder)}
            self._file.append({"kind": "rated", "at": now(), **work, "person": person, "score": score})

    def of(self, folder: Path) -> float | None:
        """Returns the mean of people's scores for the folder as it stands."""
        by_content = self._scores.get(relative(folder, self._project.root))
        return mean(by_content.get(self._digest(folder), {}).values()) if by_content else None

    def _digest(self, folder: Path) -> str:
        return digest({path: digest_file(folder / path) for path in list_work_files(folder, self._project)})

    def _read(self) -> None:
        for line in self._file.read():
            try:
                by_person = self._scores.setdefault(line["work"], {}).setdefault(line["digest"], {})
                by_person[line["person"]] = float(line["score"])
            except (KeyError, TypeError, ValueError) as error:
                message = f"a line is damaged: {str(line)[:80]}"
                raise BadInput(Problem(_RATINGS, None, message, "Remove that line.")) from error


class Scorer:
    """Scores work with one judge. `agents score`, evaluations, trials and studies all use it."""

    def __init__(self, pool: Pool, model: str | None, passes: int | None, view: str | None) -> None:
        self.pool, self.session = pool, pool.session
        self.judge = Judge(pool.session, model, passes, view)
        self.ratings = Ratings(pool.session.project)
        self.has_browser = True
        self._derived: dict[tuple[Path, Criteria], Criteria] = {}
        # An app that timed out only because others were starting beside it would get a false 0.
        self._boots = asyncio.Semaphore(max((os.cpu_count() or 1) // 2, 1))

    def preflight(self, due: Sequence[tuple[TaskSpec, Criteria]]) -> None:
        """Raises BadInput if scoring these needs a key, consent, a sandbox or a browser that is lacking."""
        judge, session = self.judge, self.session
        remove_stale_scratch(session.project)
        if is_judged := any(criteria.needs_a_judge for _, criteria in due):
            judge.preflight()
        session.trust.require(one for task, criteria in due for one in _permissions(session, task, criteria))
        if any(criteria.commands for _, criteria in due):
            session.kit.require_sandbox("An assertion runs a command.")
        if app := next((task.app for task, _ in due if task.app), None):
            view = judge.view if is_judged else CODE_VIEW
            viewer = AppJudge("the score", judge.agent, judge.model, view, app.network, "--view", "--judge")
            self.has_browser = can_load_pages(session, [viewer])

    def requirements_file(self, task: TaskSpec) -> Path:
        """Returns the file for the requirements that are derived from a task's brief.

        It is not named after the model, so that a new judge changes nothing else. Only tiny's nonsense is kept apart.
        """
        task = task.basis or task
        sources = [(one.path, one.digest) for one in task.sources]
        key = digest([task.brief, task.instructions, "app" if task.app else list(task.delivers), sources])
        suffix = "-tiny" if self.judge.model.name == "tiny" else ""
        return self.session.project.root / EVALS / "requirements" / f"{key}{suffix}.yaml"

    def with_derived(self, task: TaskSpec, criteria: Criteria) -> Criteria:
        """Adds the derived requirements, if they exist yet. Once read, they hold for the rest of the command."""
        if not criteria.derived_weight:
            return criteria
        file = self.requirements_file(task)
        if (file, criteria) not in self._derived and file.is_file():
            derived = read_rubric(self.session.library, file, criteria.derived_weight)
            self._derived[file, criteria] = replace(criteria, derived_weight=0, is_derived=True) + derived
        return self._derived.get((file, criteria), criteria)

    async def derive(self, due: Sequence[tuple[str, TaskSpec, Criteria]], at_once: int) -> None:
        """Derives requirements from each brief that lacks them, before any work on that brief is seen."""
        wanted = {self.requirements_file(task): (name, task) for name, task, criteria in due if criteria.derived_weight}
        jobs = [partial(self._derive, file, *wanted[file]) for file in wanted if not file.is_file()]
        await self.pool.run_all(jobs, at_once)
        for _, task, criteria in due:
            self.with_derived(task, criteria)

    async def _derive(self, file: Path, name: str, task: TaskSpec) -> None:
        task, who = task.basis or task, f"{name} (requirements)"
        project, library, model = self.session.project, self.session.library, self.judge.model
        agent = require_output(library.prompt(_DERIVER))
        files = [Attachment(BRIEF, task.brief), *(ShownFile.whole(one).attached() for one in task.sources)]
        request = library.message("derive", task=task.instructions, is_app=bool(task.app), delivers=list(task.delivers))
        journals = project.private("journals", ".requirements", digest([file.stem, agent.digest, model.id]))

        ask = partial(invoke_subagent, agent, model=model.name)
        self.session.sink(Started(who, "drawing them from the brief"))
        async with self.pool.branch(who) as session:
            result = await ask_until_usable(ask, Task(request, files), session, who, f"{journals}/")
        if result.ok:
            listed = enumerate(result.data["requirements"], 1)
            found = {f"R{n}": {"description": one["requirement"], "weight": one["weight"]} for n, one in listed}
            rubric = {"format": FORMAT, "description": f"For: {task.brief[:300]}", "requirements": found}
            write_atomic(file, _DERIVED_PREAMBLE + dump_yaml(rubric))
        shutil.rmtree(journals, ignore_errors=True)  # so that deleting the file asks afresh
        if not result.ok:
            hint = "Try again, choose another --judge, or name a rubric."
            raise OnetaskError(f"No requirements could be drawn for {name}. {' '.join(result.problems)} {hint}")
        self.session.sink(Finished(who, f"fixed in {project.name_of(file)}"))

    def stored(self, work: Work, criteria: Criteria) -> Score:
        """Returns the score as far as it has got. It runs nothing."""
        criteria = self.with_derived(work.task, criteria)
        if work.stopped:
            return Score(criteria, stopped=work.stopped)
        if work.is_empty:
            return Score(criteria, is_empty=True)
        score = Score(criteria)
        if work.task.app and (boot := load_json(file := _boot_file(work), "failure", "words", "pictures")):
            lead = self.session.library.message("boot_failed", why=boot["failure"]) if boot["failure"] else ""
            problems = [f"{lead}\n{boot['words']}".strip()] if lead else []
            score.assertions.append(AssertionResult(BOOT, 0, float(not problems), problems))
            score.pictures = [f"{file.stem}-{name}.png" for name in boot["pictures"]]
        for one in criteria.assertions:
            if found := load_json(_assertion_file(work, one), "value", "problems"):
                score.assertions.append(AssertionResult(one.name, one.weight, found["value"], found["problems"]))
        if score.failed_gate:
            return score
        expected = len(criteria.assertions) + bool(work.task.app)
        score.is_whole = len(score.assertions) == expected and not criteria.derived_weight
        if criteria.requirements:
            _add_passes(score, self.judging(work, criteria))
        return score

    def judging(self, work: Work, criteria: Criteria) -> Judging:
        return Judging(self.judge, work, self.with_derived(work.task, criteria).requirements)

    def is_due(self, work: Work, criteria: Criteria) -> bool:
        score = self.stored(work, criteria)
        return not score.is_whole or bool(score.outage)

    def forget_for_recheck(self, work: Work, criteria: Criteria) -> None:
        """Deletes the results of the assertions and the boot check, and dropped passes, so that they run again."""
        for file in (*work.store.glob("check-*.json"), *work.store.glob("boot-*")):
            file.unlink()
        self.forget_dropped_passes(work, criteria)

    def forget_dropped_passes(self, work: Work, criteria: Criteria) -> None:
        """Deletes the passes that were dropped, so that the judge is asked for them again."""
        for file in self.judging(work, criteria).files:
            if "dropped" in (load_json(file) or {}):
                for one in (*_journals_beside(file), file):
                    one.unlink()

    async def score(self, work: Work, criteria: Criteria) -> Score:
        """Runs whatever is still due, and returns the score."""
        if self.is_due(work, criteria):
            for assertion in criteria.assertions:
                if not (file := _assertion_file(work, assertion)).is_file():
                    value, problems = await run_assertion(self.session, work, assertion.test)
                    save_json(file, {"value": value, "problems": [_clipped(one) for one in problems[:_MOST_PROBLEMS]]})
            judging = self.judging(work, criteria)
            app = await self._try_app(judging, criteria) if work.task.app else RunningApp(Boot())
            if app and judging.view != BROWSER_VIEW:
                await self._judge(judging, criteria, app)
        return self.stored(work, criteria)

    async def score_with_progress(self, work: Work, criteria: Criteria, lead: str = "") -> None:
        self.session.sink(Started(work.name, "scoring"))
        score = await self.score(work, criteria)
        self.pool.note_ending(score.outage)
        parts = ("" if score.value is None else f"scores {score.value:.3f}", score.why)
        self.session.sink(Finished(work.name, lead + ", ".join(filter(None, parts)), score.status == SCORED))

    async def _try_app(self, judging: Judging, criteria: Criteria) -> RunningApp | None:
        """Stores the app's boot check, and makes the passes that use it while it runs. Returns None if it was lost."""
        work = judging.work
        loads_page = self.has_browser or bool(judging.requirements and judging.view != CODE_VIEW)

        async def use(app: RunningApp) -> RunningApp:
            boot, file = app.boot, _boot_file(work)
            for name, picture in boot.pictures.items():
                write_atomic(file.with_name(f"{file.stem}-{name}.png"), picture)
            save_json(file, {"failure": boot.failure, "words": _clipped(boot.words), "pictures": list(boot.pictures)})
            if judging.view == BROWSER_VIEW:
                await self._judge(judging, criteria, app)
            return app

        try:
            return await with_restarts(self.session, work.name, partial(self._booted, work, loads_page), use)
        except AppLost as loss:
            if not (due := judging.due()):
                raise Stopped("environment", f"{work.name}: {describe_loss(loss)}") from loss
            for file in due:
                save_json(file, {"dropped": describe_loss(loss), "outage": True})
            return None

    @asynccontextmanager
    async def _booted(self, work: Work, loads_page: bool) -> AsyncIterator[RunningApp]:
        app, session = work.task.app, self.session
        assert app
        async with AsyncExitStack() as stack:
            async with self._boots:
                root = stack.enter_context(scratch_folder(session.project))
                await asyncio.to_thread(work.copy_to, root, [one for one in work.paths if one.startswith(app.folder)])
                folder, network = root / app.folder, session.consent.allow_network or app.network
                area = Area(folder, session.project.root, Writable([folder]), network=network)
                boot = await stack.enter_async_context(booting(app.build, app.start, area, session.consent, loads_page))
            yield RunningApp(boot, folder)

    async def _judge(self, judging: Judging, criteria: Criteria, app: RunningApp) -> None:
        """Makes the passes that are due. One that fails does not cancel the others, whose calls are paid for."""
        if self.stored(judging.work, criteria).failed_gate:
            return
        await gather_all(self._store_pass(judging, file, app) for file in judging.due())

    async def _store_pass(self, judging: Judging, file: Path, app: RunningApp) -> None:
        try:
            async with self.pool.branch(judging.work.name) as session:
                result = await judging.make_pass(session, file, app)
        except (PromptTooLong, Unacceptable) as error:
            return save_json(file, {"dropped": str(error), "outage": False})
        except Stopped as stop:
            if stop.reason not in PROVIDER_FAULTS or stop is self.pool.error:
                raise
            return save_json(file, {"dropped": str(stop), "outage": True})
        if not result.ok:
            return save_json(file, {"dropped": " ".join(result.problems), "outage": False})
        scores = {name: mark["score"] / 10 for name, mark in result.data.items()}
        evidence = {name: mark["evidence"] for name, mark in result.data.items()}
        return save_json(file, {"scores": scores, "evidence": evidence})


def _add_passes(score: Score, judging: Judging) -> None:
    for file in judging.files:
        if (found := load_json(file)) is None:
            score.is_whole = False
        elif "dropped" in found:
            score.dropped.append(found["dropped"])
            score.outage = found["dropped"] if found.get("outage") else score.outage
        elif found := load_json(file, "scores", "evidence"):
            score.passes.append(found)
    score.usage = sum((bill.usage for bill in bills_in(judging.journals())), Usage())


def _permissions(session: Session, task: TaskSpec, criteria: Criteria) -> Iterator[Permission]:
    """Yields the permissions for the network that an app's build and a workflow's `run` checks need."""
    app, has_network = task.app, permissions.has_network_anyway(session.consent)
    if app and app.network and not (has_network or is_built_in(session.library, app.source)):
        commands = ["".join(pieces).strip() for pieces in (app.build, app.start)]
        yield permissions.to_use_network(app.source.name, "the build of a scored app", app.network, commands)
    for test in (one.test for one in criteria.assertions if isinstance(one.test, WorkflowChecks)):
        steps = (one for one in test.workflow.entries if any("run" in check for check in one.get("checks", ())))
        yield from permissions.for_networks(session, steps)


def _journals_beside(file: Path) -> list[Path]:
    return sorted(file.parent.glob(f"{file.stem}-*.jsonl"))


def _assertion_file(work: Work, assertion: Assertion) -> Path:
    given = [one.digest for one in work.task.references]
    return work.store / f"check-{digest([work.files.digests(), given, assertion.test.digest])}.json"


def _boot_file(work: Work) -> Path:
    app = work.task.app
    assert app
    return work.store / f"boot-{digest([work.digest, app.folder, app.build, app.start])}.json"


def _clipped(text: str) -> str:
    half = _LONGEST_PROBLEM // 2
    return text if len(text) <= _LONGEST_PROBLEM else f"{text[:half]}\n[...]\n{text[-half:]}"
