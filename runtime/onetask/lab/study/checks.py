"""Checks a study's episodes before it is run, and estimates its cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from onetask.agent import Session
from onetask.engine.pool import Pool
from onetask.errors import BadInput, Problem
from onetask.events import Progressed
from onetask.lab.evals.bundles import Bundle, Document
from onetask.lab.evals.runs import on_trial
from onetask.lab.evals.scoring import Assessor
from onetask.lab.evals.suite import FILES, LOCKED, TRIGGER, Case, Suite
from onetask.lab.evals.work import Work, scratch
from onetask.lab.evolve import contract
from onetask.lab.evolve.agents import AgentCaller
from onetask.lab.evolve.contract import CLASSIFIER, VALIDATION, Slices, inputs_of
from onetask.lab.evolve.diagnosis import CLASSIFIES, require_apart
from onetask.lab.evolve.trial import Bench
from onetask.lab.study.analysis import FEWEST_SKILLS
from onetask.lab.study.blocks import open_change
from onetask.lab.study.design import CONDITIONS, Condition, Design, Episode, Preregistration, ablation
from onetask.lab.study.registration import Study
from onetask.models import Usage
from onetask.project import Project
from onetask.project.files import digest
from onetask.schema import Schema, object_schema
from onetask.tools.grant import grant_of
from onetask.words import count, dollars
from onetask.workflow.load import collecting

SAMPLES = "samples.yaml"
RIGHT, WRONG = "right", "wrong"
_SAMPLES: Schema = {"type": "object", "additionalProperties": object_schema(RIGHT, WRONG, right=FILES, wrong=FILES)}
_LEAST_RIGHT, _MOST_WRONG = 0.9, 0.5


@dataclass(frozen=True)
class CheckedEpisode:
    episode: Episode
    truth: Suite
    seen: Suite
    has_tools: bool


def vet(
    session: Session, episodes: Sequence[Episode], terms: Mapping[str, Any], model: str | None, pays: bool = False
) -> list[CheckedEpisode]:
    """All that can be met with nothing run. With `pays`, keys, prices and the sandbox too."""
    problems, found = list[Problem | str](), list[CheckedEpisode]()
    for episode in episodes:
        with collecting(problems), scratch(session.project) as root:
            found.append(_vet(session, root, episode, terms, model, pays))
    if problems := [*problems, *_leaks(found)]:
        raise BadInput(*problems)
    return found


def vet_study(session: Session, stated: Preregistration, pays: bool) -> list[CheckedEpisode]:
    design, pool = stated.design, Pool(session)
    asked = [(AgentCaller(pool, "", design.referee, shelf="study"), name) for name in ("oracle", "match")]
    asked += [
        (AgentCaller(pool, "", model), name) for model in design.models for name in ("diagnose", "edit", "rewrite")
    ]
    for agent, model in (asker.agent(name) for asker, name in asked):
        if pays:
            model.require_usable(pool.budget)
        if (
            agent.name == "evolve/diagnose"
            and CLASSIFIES not in agent.inputs
            and ablation(CLASSIFIER) in design.conditions
        ):
            hint = "Bring it up to date with the built-in one, or delete your copy."
            raise BadInput(agent.problem(["inputs"], f"an ablation needs its input `{CLASSIFIES}`", hint))
    return vet(session, stated.episodes, design.terms, design.models[0], pays)


def makeup(episodes: Sequence[Episode]) -> Iterator[str]:
    yield f"{count(len(episodes), 'episode')} of {count(len({one.skill for one in episodes}), 'base skill')}."
    for title, keys in {
        "Domains": ["domain"],
        "Types": ["type"],
        "Right actions": ["hidden", "action"],
        "Authors": ["author"],
    }.items():
        counts = Counter(one.said(*keys) for one in episodes)
        yield f"  {title}: {', '.join(f'{name} {number}' for name, number in sorted(counts.items()))}."


def _vet(
    session: Session, root: Path, episode: Episode, terms: Mapping[str, Any], model: str | None, pays: bool
) -> CheckedEpisode:
    """From a copy such as a study registers, so that a path that leads elsewhere is met now."""
    models = session.library.own / "models.yaml"
    prompts = Bundle.read(models, "prompts/models.yaml") if models.is_file() else Bundle()
    change = open_change(root / "cell", episode, prompts, {**terms, "model": model, "without": ()})
    episode.files.lay_out(root / "copy" / episode.skill)
    copy = Episode.read(root / "copy" / episode.name, Project(root / "copy"))
    own = session.branch(change.ledger.project, session.sink)
    try:
        truth = copy.true_suite(own.library, model)
        seen = copy.as_seen(own.library, truth)
        bench, slices = Bench(change, Pool(own), truth, 1), Slices.of(change, truth.cases)
        require_apart(bench, slices)
        evaluation = bench.evaluation("check", {}, [truth.cases[0], seen.cases[-1]], 1)
        with on_trial(own, bench.base, truth.cases[0], truth.limits) as state:
            has_tools = any(grant_of(one.agent).tools for one in state.workflow.entries)
    except BadInput as error:
        raise BadInput(*(_placed(one, root, episode) for one in error.causes)) from error
    if pays:
        evaluation.require_means()
    _require_room(episode, len(slices.among(*VALIDATION)), terms)
    return CheckedEpisode(episode, truth, seen, has_tools)


def _placed(cause: Problem | str, root: Path, episode: Episode) -> str:
    """With the paths of the episode's own files, and not of their copies."""
    home = episode.document.project.name_of(episode.folder.parent)
    said = str(cause).replace(f"{root}/copy/{episode.skill}", home)
    said = said.replace(f"prompts/skills/{episode.skill}/", f"{home}/{episode.folder.name}/skill/")
    if isinstance(cause, Problem) and cause.file.startswith(f"{episode.skill}/"):
        return home + said.removeprefix(episode.skill)
    return said if home in said else f"{episode.document.placed.source.name}: {said}"


def _require_room(episode: Episode, cases: int, terms: Mapping[str, Any]) -> None:
    placed, candidates = episode.document.placed, terms["candidates"]
    if cases < (fewest := contract.Terms(terms["delta"], terms["alpha"]).fewest_cases(candidates)):
        hint = f"List at least {fewest} as target, regression or challenge."
        raise BadInput(placed.problem(f"no gate could promote on {cases} cases", hint, ["cases"]))
    if (needed := contract.count_rollouts(terms["repeats"], cases, 0, candidates)) > terms["rollouts"]:
        hint = "Raise `rollouts` in the preregistration."
        raise BadInput(
            placed.problem(f"its trial takes {needed} runs, and may make {terms['rollouts']}", hint, ["cases"])
        )


def _leaks(found: Sequence[CheckedEpisode]) -> Iterator[Problem]:
    """Splits go by base skill, so two base skills must have nothing in common."""
    owners: dict[str, str] = {}
    for one in found:
        things = {inputs_of(case): f"the case '{case.name}'" for case in one.truth.cases}
        for key, what in {**things, digest(one.episode.incumbent.digests()): "its skill"}.items():
            if (first := owners.setdefault(key, one.episode.skill)) != one.episode.skill:
                yield one.episode.document.placed.problem(f"{what} is also in {first}", "Keep it in one base skill.")


@dataclass
class SampleCheck:
    """Scores a right and a wrong piece of work for every case, as a run's would be scored."""

    assessor: Assessor
    vetted: Sequence[CheckedEpisode]
    scores: dict[str, float | None] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def __post_init__(self) -> None:
        project, homes = self.assessor.pool.session.project, {one.episode.folder.parent for one in self.vetted}
        self._samples = {home.name: Document.read(home / SAMPLES, project, _SAMPLES) for home in homes}
        self._due: dict[str, tuple[str, Case, Bundle]] = {}
        for one in self.vetted:
            for case, kind in ((case, kind) for case in (*one.truth.cases, *one.seen.cases) for kind in (RIGHT, WRONG)):
                files = self._sample(one.episode, case, kind)
                self._due.setdefault(
                    self._key(one.episode, case, kind), (f"{one.episode.name}/{case.name}/{kind}", case, files)
                )
        self.needs_a_judge = any(case.standard.needs_a_judge for _, case, _ in self._due.values())

    async def carry_out(self, jobs: int) -> None:
        assessor, pool, due = self.assessor, self.assessor.pool, self._due
        assessor.require_programs(case.standard for _, case, _ in due.values())
        assessor.require_means([(case.order, case.standard) for _, case, _ in due.values()])
        await assessor.derive([(name, case.order, case.standard) for name, case, _ in due.values()], jobs)
        await pool.carry_out([partial(self._score, key) for key in due], jobs)
        if not pool.error:
            self.problems = list(dict.fromkeys(problem for one in self.vetted for problem in self._judge(one)))

    def _sample(self, episode: Episode, case: Case, kind: str) -> Bundle:
        samples = self._samples[episode.skill]
        if case.name not in samples.placed.value:
            raise BadInput(
                samples.placed.problem(f"the case '{case.name}' has no samples", "Add a right and a wrong one.")
            )
        return samples.bundle(samples.placed.at(case.name, kind))

    def _key(self, episode: Episode, case: Case, kind: str) -> str:
        return digest([inputs_of(case), case.standard.version, self._sample(episode, case, kind).digests()])

    async def _score(self, key: str) -> None:
        """What a judge has said of a sample is kept, since it was paid for."""
        (name, case, files), session = self._due[key], self.assessor.pool.session
        with scratch(session.project) as root:
            Bundle(case.order.given | files).lay_out(root / "work")
            store = session.project.private("samples", key) if case.standard.needs_a_judge else root / "score"
            work = Work(name, root / "work", case.order, store, session.project)
            score = await self.assessor.scorer.score(work, self.assessor.settled(case.order, case.standard))
        self.scores[key] = score.value
        session.sink(Progressed("samples", len(self.scores), len(self._due)))

    def _judge(self, one: CheckedEpisode) -> Iterator[Problem]:
        episode, placed = one.episode, self._samples[one.episode.skill].placed

        def is_told(case: Case, kind: str) -> bool:
            value = self.scores[self._key(episode, case, kind)]
            return value is not None and (value >= _LEAST_RIGHT if kind == RIGHT else value <= _MOST_WRONG)

        for case, kind in (
            (case, kind) for case in one.truth.cases for kind in (RIGHT, WRONG) if not is_told(case, kind)
        ):
            value, bar = (
                self.scores[self._key(episode, case, kind)],
                f"at least {_LEAST_RIGHT}" if kind == RIGHT else f"at most {_MOST_WRONG}",
            )
            said = f"the {kind} sample of {case.name} {'got no score' if value is None else f'scores {value:.2f}'}"
            yield placed.problem(said, f"It must score {bar}. Mend it, or the evaluators.", [case.name, kind])
        if episode.has_faulty_evaluators and all(
            is_told(case, kind) for case in one.seen.cases for kind in (RIGHT, WRONG)
        ):
            hint = "Give a case a sample on which they err."
            yield episode.document.placed.problem(
                "its faulty evaluators are right about every sample", hint, ["assertions"]
            )


# Guesses, from the size of the requests for the built-in episodes.
_USAGES = {
    "run": Usage(input_tokens=1000, output_tokens=400),
    "agent": Usage(input_tokens=4000, output_tokens=1500),
    "pass": Usage(input_tokens=1200, output_tokens=300),
}
_CALLS_WITH_TOOLS = 4


def plan(session: Session, design: Design, vetted: Sequence[CheckedEpisode], study: Study | None) -> Iterator[str]:
    pairs = [(episode, model) for episode in design.splits for model in design.models]
    due = [(one.episode, one.model) for one in study.due] if study else pairs
    episodes, conditions = count(len(design.splits), "episode"), count(len(design.conditions), "condition")
    yield f"{design.name}: {episodes} on {', '.join(design.models)}, in {conditions}."
    yield f"  Of {count(len(pairs), 'block')}, {len(due):,} to run. A block is one episode on one model."
    if design.test_skills < FEWEST_SKILLS:
        yield f"  With under {FEWEST_SKILLS} base skills in the test split, no hypothesis can be supported."
    if not due:
        return
    by_name = {one.episode.name: _work(design, one) for one in vetted}
    runs = sum(by_name[episode]["runs"] for episode, _ in due)
    costs = [
        session.catalog.find(model).priced(usage).usd for episode, model in due for usage in _usages(by_name[episode])
    ]
    known = [one for one in costs if one is not None]
    guess = f", and roughly {dollars(sum(known))}, by a guess at the size of each call" if known == costs else ""
    yield f"  If every condition tries an edit on every episode: {count(runs, 'run')}{guess}."
    spent = [
        [one["overhead"]["usd"], *(cell["usd"] for cell in one["cells"].values())]
        for one in (study.observations() if study else ())
    ]
    if spent and not any(None in one for one in spent):
        yield f"  Going by the blocks so far, about {dollars(fmean(map(sum, spent)) * len(due))}."


def _usages(work: Counter[str]) -> Iterator[Usage]:
    for kind, one in _USAGES.items():
        yield Usage(input_tokens=one.input_tokens * work[kind], output_tokens=one.output_tokens * work[kind])


def _work(design: Design, vetted: CheckedEpisode) -> Counter[str]:
    """Of one block: its runs, and its calls of each kind."""
    sizes, conditions = (
        Counter(str(one.slice) for one in vetted.truth.cases),
        [CONDITIONS[one] for one in design.conditions],
    )
    acting = [one for one in conditions if one.acts]
    work = sum((_of_a_cell(design, one, sizes) for one in acting), Counter[str]())
    work["runs"] += (len(acting) + 2) * sizes[LOCKED] * design.terms["repeats"]
    work["run"] = work["runs"] * (_CALLS_WITH_TOOLS if vetted.has_tools else 1)
    work["pass"] += work["runs"] * design.terms["passes"] * vetted.truth.cases[0].standard.needs_a_judge
    return work


def _of_a_cell(design: Design, condition: Condition, sizes: Counter[str]) -> Counter[str]:
    terms, without = design.terms, condition.without
    each = sum(sizes[kind] for kind in contract.deciding_slices(without)) * terms["repeats"]
    is_gated, is_elicited = contract.GATE not in without, contract.ELICITATION not in without
    return Counter(
        runs=sizes[TRIGGER] * terms["repeats"] + each * (terms["candidates"] + is_gated),
        agent=terms["candidates"] + (1 + terms["turns"]) * is_elicited,
        **{"pass": each * terms["candidates"] * terms["passes"] * (is_gated and is_elicited)},
    )
