"""Whether episodes are sound: they can run, they keep apart, and their evaluators tell right from wrong."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.evals.assessing import Assessor
from onetask.evals.bundles import Bundle, Document
from onetask.evals.pool import Pool
from onetask.evals.staging import on_trial
from onetask.evals.suite import FILES, Case, Suite
from onetask.evals.work import Work, scratch
from onetask.events import Advanced
from onetask.evolve import contract
from onetask.evolve.asking import Asker
from onetask.evolve.bench import Bench
from onetask.evolve.diagnosis import CLASSIFIES
from onetask.evolve.evidence import require_apart
from onetask.evolve.guards import CLASSIFIER
from onetask.evolve.slicing import VALIDATION, Slices, inputs_of
from onetask.project.files import digest
from onetask.project.layout import Project
from onetask.schema import Schema, fields
from onetask.study.cells import open_change
from onetask.study.conditions import ablation
from onetask.study.design import Preregistration
from onetask.study.episodes import Episode
from onetask.task import Session
from onetask.tools import grant_of
from onetask.words import count
from onetask.workflow.load import collecting

SAMPLES = "samples.yaml"
RIGHT, WRONG = "right", "wrong"
_SAMPLES: Schema = {"type": "object", "additionalProperties": fields(RIGHT, WRONG, right=FILES, wrong=FILES)}
_LEAST_RIGHT, _MOST_WRONG = 0.9, 0.5


@dataclass(frozen=True)
class Vetted:
    episode: Episode
    truth: Suite
    seen: Suite
    has_tools: bool


def vet(
    session: Session, episodes: Sequence[Episode], terms: Mapping[str, Any], model: str | None, pays: bool = False
) -> list[Vetted]:
    """All that can be met with nothing run. With `pays`, keys, prices and the sandbox too."""
    problems, found = list[Problem | str](), list[Vetted]()
    for episode in episodes:
        with collecting(problems), scratch(session.project) as root:
            found.append(_vet(session, root, episode, terms, model, pays))
    if problems := [*problems, *_leaks(found)]:
        raise BadInput(*problems)
    return found


def vet_study(session: Session, stated: Preregistration, pays: bool) -> list[Vetted]:
    design, pool = stated.design, Pool(session)
    asked = [(Asker(pool, "", design.referee, shelf="study"), name) for name in ("oracle", "match")]
    asked += [(Asker(pool, "", model), name) for model in design.models for name in ("diagnose", "edit", "rewrite")]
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
) -> Vetted:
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
    return Vetted(episode, truth, seen, has_tools)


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
    if (needed := contract.rollouts(terms["repeats"], cases, 0, candidates)) > terms["rollouts"]:
        hint = "Raise `rollouts` in the preregistration."
        raise BadInput(
            placed.problem(f"its trial takes {needed} runs, and may make {terms['rollouts']}", hint, ["cases"])
        )


def _leaks(found: Sequence[Vetted]) -> Iterator[Problem]:
    """Splits go by base skill, so two base skills must have nothing in common."""
    owners: dict[str, str] = {}
    for one in found:
        things = {inputs_of(case): f"the case '{case.name}'" for case in one.truth.cases}
        for key, what in {**things, digest(one.episode.incumbent.digests()): "its skill"}.items():
            if (first := owners.setdefault(key, one.episode.skill)) != one.episode.skill:
                yield one.episode.document.placed.problem(f"{what} is also in {first}", "Keep it in one base skill.")


@dataclass
class Proof:
    """Scores a right and a wrong piece of work for every case, as a run's would be scored."""

    assessor: Assessor
    vetted: Sequence[Vetted]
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
        session.sink(Advanced("samples", len(self.scores), len(self._due)))

    def _judge(self, one: Vetted) -> Iterator[Problem]:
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
