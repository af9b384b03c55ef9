"""Checks a study's episodes before it is run, and estimates its cost."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.errors import BadInput, Problem
from onetask.events import Progressed
from onetask.lab.evals.bundles import Bundle, Document
from onetask.lab.evals.criteria import require_programs
from onetask.lab.evals.scoring import Scorer
from onetask.lab.evals.suite import FILES, LOCKED, TRIGGER, Case, Suite
from onetask.lab.evals.work import Work, scratch_folder
from onetask.lab.evolve import contract
from onetask.lab.evolve.agents import AgentCaller
from onetask.lab.evolve.contract import Slices, count_rollouts, inputs_of
from onetask.lab.evolve.diagnosis import CLASSIFIES, require_cases_outside_skill
from onetask.lab.evolve.ledger import Guard
from onetask.lab.evolve.trial import Bench
from onetask.lab.study.analysis import FEWEST_SKILLS
from onetask.lab.study.blocks import open_change
from onetask.lab.study.design import CONDITIONS, Condition, Design, Episode, Preregistration, ablation
from onetask.lab.study.registration import Study, model_list
from onetask.models import Usage
from onetask.project import Project
from onetask.project.files import digest
from onetask.schema import Schema, object_schema
from onetask.words import count, dollars
from onetask.workflow.load import collecting

SAMPLES = "samples.yaml"
RIGHT, WRONG = "right", "wrong"
_SAMPLES: Schema = {"type": "object", "additionalProperties": object_schema(RIGHT, WRONG, right=FILES, wrong=FILES)}
_LEAST_RIGHT, _MOST_WRONG = 0.9, 0.5
# The input and output tokens of each kind of call: guesses, from the requests for the built-in episodes.
_TOKENS = {"run": (1000, 400), "agent": (4000, 1500), "pass": (1200, 300)}
_CALLS_WITH_TOOLS = 4


@dataclass(frozen=True)
class CheckedEpisode:
    """An episode that can be run, with its true suite and the suite that `improve` is shown."""

    episode: Episode
    truth: Suite
    seen: Suite
    has_tools: bool


def check_episodes(
    session: Session, episodes: Sequence[Episode], terms: Mapping[str, Any], model: str | None, pays: bool = False
) -> list[CheckedEpisode]:
    """Raises BadInput for all that is wrong before any run. With `pays`, it checks keys, prices and the sandbox too."""
    problems, found = list[Problem | str](), list[CheckedEpisode]()
    for episode in episodes:
        with collecting(problems), scratch_folder(session.project) as root:
            found.append(_check_episode(session, root, episode, terms, model, pays))
    if problems := [*problems, *_leaks(found)]:
        raise BadInput(*problems)
    return found


def check_study(session: Session, stated: Preregistration, pays: bool) -> list[CheckedEpisode]:
    """Checks a study's agents, and then its episodes."""
    design, pool = stated.design, Pool(session)
    asked = [(AgentCaller(pool, "", design.referee, folder="study"), name) for name in ("oracle", "match")]
    callers = [AgentCaller(pool, "", model) for model in design.models]
    asked += product(callers, ("diagnose", "edit", "rewrite"))
    for agent, model in (caller.agent(name) for caller, name in asked):
        if pays:
            model.require_usable(pool.session.budget.stated)
        needs_input = agent.name == "evolve/diagnose" and ablation(Guard.CLASSIFIER) in design.conditions
        if needs_input and CLASSIFIES not in agent.inputs:
            hint = "Bring it up to date with the built-in one, or delete your copy."
            raise BadInput(agent.problem(["inputs"], f"an ablation needs its input `{CLASSIFIES}`", hint))
    return check_episodes(session, stated.episodes, design.terms, design.models[0], pays)


def describe_episodes(episodes: Sequence[Episode]) -> Iterator[str]:
    yield f"{count(len(episodes), 'episode')} of {count(len({one.skill for one in episodes}), 'base skill')}."
    for key, title in {"domain": "Domains", "type": "Types", "action": "Right actions", "author": "Authors"}.items():
        counts = Counter(one.labels[key] for one in episodes)
        yield f"  {title}: {', '.join(f'{name} {number}' for name, number in sorted(counts.items()))}."


def _check_episode(
    session: Session, root: Path, episode: Episode, terms: Mapping[str, Any], model: str | None, pays: bool
) -> CheckedEpisode:
    """Checks a copy such as a study registers, so that a path that leads elsewhere is found now."""
    change = open_change(root / "cell", episode, model_list(session.library), {**terms, "model": model, "without": ()})
    episode.files.lay_out(root / "copy" / episode.skill)
    copy = Episode(root / "copy" / episode.name, Project(root / "copy"))
    own = session.branch(change.ledger.project, session.sink)
    try:
        truth = copy.true_suite(own.library, model)
        seen = copy.as_seen(own.library, truth)
        bench, slices = Bench(change, Pool(own), truth, 1), Slices.of(change, truth.cases)
        require_cases_outside_skill(bench, slices)
        evaluation = bench.evaluation("check", {}, [truth.cases[0], seen.cases[-1]], 1)
    except BadInput as error:
        raise BadInput(*(_with_real_paths(one, root, episode) for one in error.causes)) from error
    if pays:
        evaluation.preflight()
    _require_room(episode, len(slices.validation), terms)
    return CheckedEpisode(episode, truth, seen, evaluation.runs[0].plan.has_tools)


def _with_real_paths(cause: Problem | str, root: Path, episode: Episode) -> str:
    """Words a problem with the paths of the episode's own files, in place of their copies'."""
    home = episode.document.project.name_of(episode.folder.parent)
    text = str(cause).replace(f"{root}/copy/{episode.skill}", home)
    text = text.replace(f"prompts/skills/{episode.skill}/", f"{home}/{episode.folder.name}/skill/")
    if isinstance(cause, Problem) and cause.file.startswith(f"{episode.skill}/"):
        return home + text.removeprefix(episode.skill)
    return text if home in text else f"{episode.document.placed.source.name}: {text}"


def _require_room(episode: Episode, cases: int, terms: Mapping[str, Any]) -> None:
    """Refuses an episode with too few cases for any promotion, or with more than the study's `rollouts` allow."""
    placed, candidates = episode.document.placed, terms["candidates"]
    if cases < (fewest := contract.Terms(terms["delta"], terms["alpha"]).fewest_cases(candidates)):
        hint = f"List at least {fewest} as target, regression or challenge."
        raise BadInput(placed.problem(f"no gate could promote on {cases} cases", hint, ["cases"]))
    if (needed := count_rollouts(terms["repeats"], cases, 0, candidates)) > terms["rollouts"]:
        message = f"its trial takes {needed} runs, and may make {terms['rollouts']}"
        raise BadInput(placed.problem(message, "Raise `rollouts` in the preregistration.", ["cases"]))


def _leaks(found: Sequence[CheckedEpisode]) -> Iterator[Problem]:
    """Yields what two base skills have in common, which must be nothing, since splits go by base skill."""
    owners: dict[str, str] = {}
    for one in found:
        things = {inputs_of(case): f"the case '{case.name}'" for case in one.truth.cases}
        for key, what in {**things, digest(one.episode.incumbent.digests()): "its skill"}.items():
            if (first := owners.setdefault(key, one.episode.skill)) != one.episode.skill:
                yield one.episode.document.placed.problem(f"{what} is also in {first}", "Keep it in one base skill.")


class SampleCheck:
    """Scores a right and a wrong sample of work for every case, to see that the evaluators tell them apart."""

    def __init__(self, scorer: Scorer, checked: Sequence[CheckedEpisode]) -> None:
        self._scorer, self._checked = scorer, checked
        homes = {one.episode.folder.parent for one in checked}
        self._samples = {home.name: Document.read(home / SAMPLES, scorer.session.project, _SAMPLES) for home in homes}
        self._due: dict[str, tuple[str, Case, Bundle]] = {}  # episodes that share a case score its samples once
        for one in checked:
            for case, kind in product((*one.truth.cases, *one.seen.cases), (RIGHT, WRONG)):
                key, files = self._sample(one.episode, case, kind)
                self._due.setdefault(key, (f"{one.episode.name}/{case.name}/{kind}", case, files))
        self.needs_a_judge = any(case.criteria.needs_a_judge for _, case, _ in self._due.values())
        self.scores: dict[str, float | None] = {}

    async def execute(self, jobs: int) -> None:
        scorer, due = self._scorer, self._due.values()
        require_programs(case.criteria for _, case, _ in due)
        scorer.preflight([(case.task, case.criteria) for _, case, _ in due])
        await scorer.derive([(name, case.task, case.criteria) for name, case, _ in due], jobs)
        await scorer.pool.run_all([partial(self._score, key) for key in self._due], jobs)

    def problems(self) -> Iterator[Problem]:
        for one in self._checked:
            yield from self._misjudged(one.episode, one.truth)
            if one.episode.has_faulty_evaluators and not any(self._misjudged(one.episode, one.seen)):
                message = "its faulty evaluators are right about every sample"
                hint = "Give a case a sample on which they err."
                yield one.episode.document.placed.problem(message, hint, ["assertions"])

    def _sample(self, episode: Episode, case: Case, kind: str) -> tuple[str, Bundle]:
        """Returns a sample's files, after the digest of all that its score depends on."""
        samples = self._samples[episode.skill]
        if case.name not in samples.placed.value:
            message = f"the case '{case.name}' has no samples"
            raise BadInput(samples.placed.problem(message, "Add a right and a wrong one."))
        files = samples.bundle(samples.placed.at(case.name), kind)
        return digest([inputs_of(case), case.criteria.version, files.digests()]), files

    async def _score(self, key: str) -> None:
        name, case, files = self._due[key]
        session = self._scorer.session
        with scratch_folder(session.project) as root:
            Bundle(case.task.given | files).lay_out(root / "work")
            # What a judge has said of a sample is stored, since it was paid for.
            store = session.project.private("samples", key) if case.criteria.needs_a_judge else root / "score"
            work = Work(name, root / "work", case.task, store, session.project)
            self.scores[key] = (await self._scorer.score(work, case.criteria)).value
        session.sink(Progressed("samples", len(self.scores), len(self._due)))

    def _misjudged(self, episode: Episode, suite: Suite) -> Iterator[Problem]:
        """Yields a problem for each sample that the suite's evaluators score too low or too high."""
        for case, kind in product(suite.cases, (RIGHT, WRONG)):
            value = self.scores[self._sample(episode, case, kind)[0]]
            if value is None or (value < _LEAST_RIGHT if kind == RIGHT else value > _MOST_WRONG):
                got = "got no score" if value is None else f"scores {value:.2f}"
                bar = f"at least {_LEAST_RIGHT}" if kind == RIGHT else f"at most {_MOST_WRONG}"
                hint, placed = f"It must score {bar}. Mend it, or the evaluators.", self._samples[episode.skill].placed
                yield placed.problem(f"the {kind} sample of {case.name} {got}", hint, [case.name, kind])


def describe_plan(
    session: Session, design: Design, checked: Sequence[CheckedEpisode], study: Study | None
) -> Iterator[str]:
    """Yields the lines that say what would be run, and what that may cost."""
    pairs = [(episode, model) for episode in design.splits for model in design.models]
    due = [(one.episode, one.model) for one in study.due] if study else pairs
    episodes, conditions = count(len(design.splits), "episode"), count(len(design.conditions), "condition")
    yield f"{design.name}: {episodes} on {', '.join(design.models)}, in {conditions}."
    yield f"  Of {count(len(pairs), 'block')}, {len(due):,} to run. A block is one episode on one model."
    if design.test_skills < FEWEST_SKILLS:
        yield f"  With under {FEWEST_SKILLS} base skills in the test split, no hypothesis can be supported."
    if not due:
        return
    by_name = {one.episode.name: _work_of_block(design, one) for one in checked}
    runs = sum(by_name[episode]["runs"] for episode, _ in due)
    costs = [
        session.catalog.find(model).priced(Usage(read * by_name[episode][kind], written * by_name[episode][kind])).usd
        for episode, model in due
        for kind, (read, written) in _TOKENS.items()
    ]
    known = [one for one in costs if one is not None]
    guess = f", and roughly {dollars(sum(known))}, by a guess at the size of each call" if known == costs else ""
    yield f"  If every condition tries an edit on every episode: {count(runs, 'run')}{guess}."
    done = study.observations() if study else ()
    spent = [[block["overhead"]["usd"], *(cell["usd"] for cell in block["cells"].values())] for block in done]
    if spent and not any(None in one for one in spent):
        yield f"  Going by the blocks so far, about {dollars(fmean(map(sum, spent)) * len(due))}."


def _work_of_block(design: Design, checked: CheckedEpisode) -> Counter[str]:
    """Counts one block's runs, and its calls of each kind."""
    sizes = Counter(str(one.slice) for one in checked.truth.cases)
    acting = [CONDITIONS[name] for name in design.conditions if CONDITIONS[name].acts]
    work = sum((_work_of_cell(design, one, sizes) for one in acting), Counter[str]())
    work["runs"] += (len(acting) + 2) * sizes[LOCKED] * design.terms["repeats"]
    work["run"] = work["runs"] * (_CALLS_WITH_TOOLS if checked.has_tools else 1)
    work["pass"] += work["runs"] * design.terms["passes"] * checked.truth.cases[0].criteria.needs_a_judge
    return work


def _work_of_cell(design: Design, condition: Condition, sizes: Counter[str]) -> Counter[str]:
    terms, without = design.terms, condition.without
    each = sum(sizes[kind] for kind in contract.deciding_slices(without)) * terms["repeats"]
    is_gated, is_elicited = Guard.GATE not in without, Guard.ELICITATION not in without
    return Counter(
        runs=sizes[TRIGGER] * terms["repeats"] + each * (terms["candidates"] + is_gated),
        agent=terms["candidates"] + (1 + terms["turns"]) * is_elicited,
        **{"pass": each * terms["candidates"] * terms["passes"] * (is_gated and is_elicited)},
    )
