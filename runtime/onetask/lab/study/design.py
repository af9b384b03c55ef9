"""Reads what a study compares: its conditions, its episodes and its preregistration."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from onetask.errors import BadInput, Problem, suggest
from onetask.lab.evals.bundles import FORMAT, TEXT, Bundle, Data, Document, list_of, map_of
from onetask.lab.evals.criteria import ASSERTIONS, read_assertions
from onetask.lab.evals.scoring import DEFAULT_PASSES
from onetask.lab.evals.suite import COUNT, FILES, LOCKED, SLICES, Case, Suite, read_suite
from onetask.lab.evolve import contract
from onetask.lab.evolve.diagnosis import DECISIONS, DEFAULT_TURNS, find_cycle
from onetask.lab.evolve.ledger import Guard
from onetask.lab.evolve.versions import SKILL
from onetask.library import Library
from onetask.models.catalog import DEFAULT
from onetask.project import Project, starter_folder
from onetask.project.paths import SAFE_NAME_RULE, is_safe_name
from onetask.schema import object_schema
from onetask.workflow.load import collecting

C0, C1, C2, C3, C4, C5 = MAIN = ("C0", "C1", "C2", "C3", "C4", "C5")
ABLATIONS = [one.value for one in Guard if one not in (Guard.ELICITATION, Guard.GATE, Guard.QUESTIONS, Guard.LOCK)]
EPISODE_FILE, SUITE, INCUMBENT = "episode.yaml", "suite.yaml", "skill"
TYPES = ("clear", "ambiguous", "misdiagnosed", "proxy", "no_change", "conflicting")  # of request
DOMAINS = ("software", "documents", "research", "operations")
FIELDS = PROBLEM, TARGET, INVARIANTS, CONTEXT = ("problem", "target", "invariants", "context")
ACTIONS = tuple(dict.fromkeys(DECISIONS.values()))
_FACT = object_schema("field", "text", field={"enum": list(FIELDS)}, text=TEXT, after=list_of(TEXT, 1))
_HIDDEN = object_schema(
    *("cause", "action", "why", "requirement"),
    cause={"enum": list(DECISIONS)},
    action={"enum": list(ACTIONS)},
    why=TEXT,
    requirement=map_of(_FACT, 1),
)
_EPISODE_SCHEMA = object_schema(
    *("author", "domain", "type", "request", "cases", "hidden"),
    format=FORMAT,
    author=TEXT,
    domain={"enum": list(DOMAINS)},
    type={"enum": list(TYPES)},
    request=TEXT,
    files=FILES,
    assertions=ASSERTIONS,
    cases=object_schema(*SLICES, **dict.fromkeys(SLICES, list_of(TEXT, 1))),
    hidden=_HIDDEN,
)
STUDIES = "studies"
TEST, DEVELOPMENT = "test", "development"
# What every condition is allowed, as the settings of a change.
TERMS = {
    "candidates": contract.DEFAULT_CANDIDATES,
    "repeats": 2,
    "rollouts": contract.DEFAULT_ROLLOUTS,
    "turns": DEFAULT_TURNS,
    "passes": DEFAULT_PASSES,
    **asdict(contract.Terms()),
}
WEIGHTS = {"regression": 1.0, "compute": 0.1, "interaction": 0.01}


@dataclass(frozen=True)
class Condition:
    """One way to change a skill, given as the parts of `agents improve` that it lacks."""

    name: str
    meaning: str
    without: tuple[str, ...] = ()
    acts: bool = True
    knows_the_truth: bool = False

    @property
    def elicits_a_contract(self) -> bool:
        return self.acts and not self.knows_the_truth and not {Guard.ELICITATION, Guard.CONTRACT} & {*self.without}


def ablation(guard: str) -> str:
    """Returns the name of the condition that is C4 without one guard."""
    return f"{C4}-without-{guard}"


CONDITIONS = {
    one.name: one
    for one in (
        Condition(C0, "no change", acts=False),
        Condition(C1, "direct rewrite", (Guard.ELICITATION, Guard.GATE)),
        Condition(C2, "elicitation only", (Guard.GATE,)),
        Condition(C3, "the gate only", (Guard.ELICITATION,)),
        Condition(C4, "both"),
        Condition(C5, "the true specification, with the gate", (Guard.QUESTIONS,), knows_the_truth=True),
        *(Condition(ablation(one), "an ablation", (one,)) for one in ABLATIONS),
    )
}


@dataclass(frozen=True)
class Fact:
    """One thing that an episode's user wants, which no agent under study is shown unless it asks."""

    name: str
    field: str
    text: str  # in one line
    after: Sequence[str]  # it makes sense only to someone who knows these


class Episode:
    """A request to improve a skill, with its cases and the truth about it.

    Its folder lies in that of its base skill, which has the cases and the true evaluators.
    """

    def __init__(self, folder: Path, project: Project) -> None:
        document = Document.read(folder / EPISODE_FILE, project, _EPISODE_SCHEMA)
        self.folder, base_skill = document.folder, document.folder.parent
        self.document = replace(document, shared=[base_skill])
        self.document.confined(base_skill, document.placed)
        self.skill, self.name = base_skill.name, f"{base_skill.name}/{self.folder.name}"
        self.has_faulty_evaluators = "assertions" in document.placed.value
        self.labels = {key: self.value(key) for key in ("author", "domain", "type")}
        self.labels |= {key: self.value("hidden", key) for key in ("cause", "action")}
        self.facts = [
            Fact(name, one["field"], " ".join(one["text"].split()), one.get("after", ()))
            for name, one in document.placed.value["hidden"]["requirement"].items()
        ]
        if problems := list(self._problems()):
            raise BadInput(*problems)

    def value(self, *keys: str) -> str:
        """Returns the text at that place in its file."""
        return str(self.document.placed.at(*keys).value).strip()

    def facts_on(self, *wanted: str) -> list[Fact]:
        return [one for one in self.facts if one.field in wanted]

    @cached_property
    def incumbent(self) -> Bundle:
        return Bundle.read(self.folder / INCUMBENT)

    @property
    def files(self) -> Bundle:
        """Its own files and those that its base skill's episodes share, by their paths from that skill's folder."""
        shared = (one for one in self.folder.parent.iterdir() if not (one / EPISODE_FILE).is_file())
        found = Bundle.read(self.folder.parent)
        tops = {self.folder.name, *(one.name for one in shared)}
        return Bundle.of(one for one in found.values() if one.path.partition("/")[0] in tops)

    def true_suite(self, library: Library, model: str | None) -> Suite:
        """Returns its cases with the true evaluators, each case in its slice."""
        suite, placed = read_suite(library, self.folder.parent / SUITE, model), self.document.placed
        known, cases = {one.name: one for one in suite.cases}, list[Case]()
        laid = self.document.bundle(placed)
        for kind, named in ((key, one) for key in SLICES for one in placed.at("cases").each(key)):
            if (case := known.get(named.value)) is None:
                raise BadInput(named.problem(f"{SUITE} has no case '{named.value}'", suggest(named.value, known)))
            cases.append(replace(case, slice=kind, task=replace(case.task, given=Bundle(case.task.given | laid))))
        return replace(suite, cases=cases)

    def as_seen(self, library: Library, truth: Suite) -> Suite:
        """Returns what `improve` is given: no locked case, and the faulty evaluators if they are the cause."""
        cases = [one for one in truth.cases if one.slice != LOCKED]
        if self.has_faulty_evaluators:
            criteria = read_assertions(library, self.document, self.document.placed).or_from_brief()
            cases = [replace(one, criteria=criteria) for one in cases]
        return replace(truth, cases=cases)

    def _problems(self) -> Iterator[Problem]:
        placed, cause = self.document.placed, self.labels["cause"]
        for name in (one for one in (self.skill, self.folder.name) if not is_safe_name(one)):
            yield placed.problem(f"'{name}' cannot name its folder", SAFE_NAME_RULE)
        for path in (one for one in (f"../{SUITE}", f"{INCUMBENT}/{SKILL}") if not (self.folder / one).is_file()):
            yield placed.problem(f"there is no {path} beside it", "Lay it out as the built-in episodes are.")
        if (action := DECISIONS[cause]) != self.labels["action"]:
            message = f"the cause '{cause}' calls for {action}"
            yield placed.problem(message, "Mend one of the two.", ["hidden", "action"])
        if self.has_faulty_evaluators != (cause == "evaluator"):
            hint = "Give the faulty evaluators as `assertions` if that is the cause, and only then."
            yield placed.problem("its `assertions` do not fit its cause", hint, ["hidden", "cause"])
        names = [one for some in placed.value["cases"].values() for one in some]
        for name in (one for one in dict.fromkeys(names) if names.count(one) > 1):
            yield placed.problem(f"the case '{name}' is listed twice", "Keep it in one slice.", ["cases"])
        yield from self._problems_of_facts()

    def _problems_of_facts(self) -> Iterator[Problem]:
        placed, after = self.document.placed.at("hidden", "requirement"), {one.name: one.after for one in self.facts}
        for fact, other in ((one, other) for one in self.facts for other in one.after if other not in after):
            yield placed.problem(f"there is no fact '{other}'", suggest(other, after), [fact.name, "after"])
        if cycle := find_cycle(after):
            yield placed.problem(f"these wait for each other: {', '.join(cycle)}", "Remove an `after`.")
        if len({one.text for one in self.facts}) < len(self.facts):
            yield placed.problem("two facts have the same words", "Remove one.")
        if self.labels["cause"] == "skill" and not (self.facts_on(PROBLEM) and self.facts_on(TARGET)):
            yield placed.problem("it cannot serve as a contract", "Give it a `problem` fact and a `target` fact.")


def episode_folders(place: Path) -> list[Path]:
    """Returns the episodes' folders in a place that is an episode, a base skill, or a folder of base skills."""
    place = place.parent if place.name in (EPISODE_FILE, SUITE) else place
    found = (sorted(place.glob(f"{'*/' * depth}{EPISODE_FILE}")) for depth in range(3))
    return [one.parent for one in next(filter(None, found), [])]


_PREREGISTRATION_SCHEMA = object_schema(
    "episodes",
    format=FORMAT,
    description={"type": "string"},
    episodes=list_of(TEXT, 1, is_set=True),
    development=list_of(TEXT, is_set=True),
    models=list_of(TEXT, 1, is_set=True),
    referee=TEXT,
    conditions=list_of({"enum": list(MAIN)}, 1, is_set=True),
    ablations=list_of({"enum": ABLATIONS}, is_set=True),
    seed={"type": "integer"},
    weights=object_schema(**{name: {"type": "number", "minimum": 0, "maximum": 1000} for name in WEIGHTS}),
    turns={**COUNT, "minimum": 0, "maximum": 20},
    passes=COUNT,
    **{key: contract.SCHEMAS[key] for key in TERMS if key in contract.SCHEMAS},
)


@dataclass(frozen=True)
class Design:
    """All that was decided beforehand, with every default filled in. These fields are stored in the registration."""

    name: str
    description: str
    models: Sequence[str]
    referee: str  # the model that plays the user, compares contracts, and judges the locked slice
    conditions: Sequence[str]
    splits: dict[str, str]  # by episode
    seed: int
    terms: Data
    weights: dict[str, float]

    @property
    def test_skills(self) -> int:
        return len({name.partition("/")[0] for name, split in self.splits.items() if split == TEST})


@dataclass(frozen=True)
class Preregistration:
    document: Document
    design: Design
    episodes: Sequence[Episode]


def read_preregistration(path: Path, project: Project, models: Sequence[str]) -> Preregistration:
    """Reads a study's file and its episodes. `models`, if any, stand in for the file's."""
    document = Document.read(path, project, _PREREGISTRATION_SCHEMA)
    placed, stated, folders = document.placed, document.placed.value, list[Path]()
    if not is_safe_name(path.stem):
        raise BadInput(Problem(placed.source.name, None, "its name cannot name a folder", SAFE_NAME_RULE))
    for one in placed.each("episodes"):
        built_in = starter_folder() / STUDIES / one.value
        is_built_in = not document.find(one.value, one) and "\0" not in one.value and built_in.is_dir()
        place = built_in if is_built_in else document.locate(one)
        if not (found := episode_folders(place.resolve())):
            hint = "Name an episode's folder, a base skill's, or one that holds base skills."
            raise BadInput(one.problem(f"there is no {EPISODE_FILE} in '{one.value}'", hint))
        for skill in {folder.parent for folder in found} if not is_built_in else ():  # its episodes share its files
            document.confined(skill, one)
        folders += found
    episodes = read_episodes(folders, project)
    skills, development = sorted({one.skill for one in episodes}), stated.get("development", [])
    for one in (one for one in placed.each("development") if one.value not in skills):
        raise BadInput(one.problem(f"no episode has the base skill '{one.value}'", suggest(one.value, skills)))
    models = list(dict.fromkeys(models or stated.get("models", [DEFAULT])))
    design = Design(
        name=path.stem,
        description=stated.get("description", "").strip(),
        models=models,
        referee=stated.get("referee", models[0]),
        conditions=[*sorted(stated.get("conditions", MAIN)), *map(ablation, stated.get("ablations", ()))],
        splits={one.name: DEVELOPMENT if one.skill in development else TEST for one in episodes},
        seed=int(stated.get("seed", 1)),
        terms={key: type(default)(stated.get(key, default)) for key, default in TERMS.items()},
        weights=WEIGHTS | stated.get("weights", {}),
    )
    return Preregistration(document, design, episodes)


def read_episodes(folders: Sequence[Path], project: Project) -> list[Episode]:
    problems, found, homes = list[Problem | str](), list[Episode](), dict[str, Path]()
    for folder in dict.fromkeys(folders):
        if (first := homes.setdefault(folder.parent.name.casefold(), folder.parent)) != folder.parent:
            both = f"{project.name_of(first)} and {project.name_of(folder.parent)}"
            problems.append(f"Two base skills have one name: {both}. Rename one.")
        with collecting(problems):
            found.append(Episode(folder, project))
    if problems:
        raise BadInput(*problems)
    return sorted(found, key=lambda one: one.name)
