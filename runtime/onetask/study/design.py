"""A preregistration, as its file states it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.evals.bundles import Document
from onetask.evals.judging import DEFAULT_PASSES
from onetask.evals.standard import FORMAT, TEXT
from onetask.evals.suite import COUNT
from onetask.evolve import contract
from onetask.evolve.guards import ABLATIONS
from onetask.evolve.questions import DEFAULT_TURNS
from onetask.models.catalog import DEFAULT
from onetask.project.layout import Project, starter_folder
from onetask.project.paths import SAFE_NAME_RULE, is_safe_name
from onetask.schema import Schema, fields
from onetask.study.conditions import MAIN, ablation
from onetask.study.episodes import FILE, Episode, folders_in
from onetask.workflow.load import collecting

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


def _set_of(item: Schema, least: int = 0) -> Schema:
    return {"type": "array", "items": item, "uniqueItems": True, "minItems": least}


_FILE = fields(
    "episodes",
    format=FORMAT,
    description={"type": "string"},
    episodes=_set_of(TEXT, 1),
    development=_set_of(TEXT),
    models=_set_of(TEXT, 1),
    referee=TEXT,
    conditions=_set_of({"enum": list(MAIN)}, 1),
    ablations=_set_of({"enum": list(ABLATIONS)}),
    seed={"type": "integer"},
    weights=fields(**{name: {"type": "number", "minimum": 0, "maximum": 1000} for name in WEIGHTS}),
    turns={**COUNT, "minimum": 0, "maximum": 20},
    passes=COUNT,
    **{key: contract.SCHEMAS[key] for key in TERMS if key in contract.SCHEMAS},
)


@dataclass(frozen=True)
class Design:
    """All that was decided beforehand, with every default filled in."""

    name: str
    description: str
    models: Sequence[str]
    referee: str  # the model that plays the user, compares contracts, and judges the locked slice
    conditions: Sequence[str]
    splits: dict[str, str]  # by episode
    seed: int
    terms: dict[str, Any]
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
    """`models`, if any, stand in for the file's."""
    document = Document.read(path, project, _FILE)
    placed, said, folders = document.placed, document.placed.value, list[Path]()
    if not is_safe_name(path.stem):
        raise BadInput(Problem(placed.source.name, None, "its name cannot name a folder", SAFE_NAME_RULE))
    for one in placed.each("episodes"):
        built_in = starter_folder() / STUDIES / one.value
        place = (
            built_in
            if not document.find(one.value, one) and "\0" not in one.value and built_in.is_dir()
            else document.locate(one)
        )
        if not (found := folders_in(place.resolve())):
            hint = "Name an episode's folder, a base skill's, or one that holds base skills."
            raise BadInput(one.problem(f"there is no {FILE} in '{one.value}'", hint))
        for skill in {folder.parent for folder in found} if place != built_in else ():  # its episodes share its files
            document.confined(skill, one)
        folders += found
    episodes = read_episodes(folders, project)
    skills, development = sorted({one.skill for one in episodes}), said.get("development", [])
    for one in (one for one in placed.each("development") if one.value not in skills):
        raise BadInput(one.problem(f"no episode has the base skill '{one.value}'", suggest(one.value, skills)))
    models = list(dict.fromkeys(models or said.get("models", [DEFAULT])))
    design = Design(
        path.stem,
        said.get("description", "").strip(),
        models,
        said.get("referee", models[0]),
        [*sorted(said.get("conditions", MAIN)), *map(ablation, said.get("ablations", ()))],
        {one.name: DEVELOPMENT if one.skill in development else TEST for one in episodes},
        int(said.get("seed", 1)),
        {key: type(default)(said.get(key, default)) for key, default in TERMS.items()},
        WEIGHTS | said.get("weights", {}),
    )
    return Preregistration(document, design, episodes)


def read_episodes(folders: Sequence[Path], project: Project) -> list[Episode]:
    problems, found, homes = list[Problem | str](), list[Episode](), dict[str, Path]()
    for folder in dict.fromkeys(folders):
        if (first := homes.setdefault(folder.parent.name.casefold(), folder.parent)) != folder.parent:
            both = f"{project.name_of(first)} and {project.name_of(folder.parent)}"
            problems.append(f"Two base skills have one name: {both}. Rename one.")
        with collecting(problems):
            found.append(Episode.read(folder, project))
    if problems:
        raise BadInput(*problems)
    return sorted(found, key=lambda one: one.name)
