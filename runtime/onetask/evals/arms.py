"""An arm: one way of doing the work, as the files of the project in which each of its runs is made."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, suggest
from onetask.evals.bundles import Bundle, Document, plain_path
from onetask.evals.repositories import Repositories
from onetask.evals.standard import FLAG, OPTIONS, TEXT
from onetask.evals.work import Order
from onetask.library import Library, shelves
from onetask.project.paths import is_glob
from onetask.project.source import dump_file
from onetask.schema import Schema
from onetask.workflow.spec import Placed

_TEXTS: Schema = {"type": "object", "additionalProperties": TEXT}
KEYS: dict[str, Schema] = {  # at the top of a suite, they hold for each arm that does not say otherwise
    "workflow": TEXT,
    "milestone": TEXT,
    "agent": TEXT,
    "options": OPTIONS,
    "model": TEXT,
    "prompts": {**_TEXTS, "type": ["string", "object"]},
    "append": _TEXTS,
    "skills": {"type": "array", "items": TEXT},
    "inherit": FLAG,
    "repair": FLAG,
}
ALONE = "alone"  # the workflow of one step in which an arm's `agent` runs
SKILLS = "skills/"  # under prompts/, and in the workspace of an arm that inherits them
_AGENTS = "agents"  # in a run's project
_UNUSED = ("views/", "rubrics/", "score/", "study/", SKILLS)  # so no arm is shown how it will be scored


@dataclass(frozen=True)
class Arm:
    name: str
    placed: Placed
    files: Bundle
    workflow: str
    milestone: str | None
    options: Mapping[str, Any]
    model: str | None
    repairs: bool
    inherits: bool
    names_skills: bool
    project_files: Mapping[str, str]  # their digests
    amended: Collection[str]  # by its `prompts` and `append`
    repositories: Repositories


def read_arm(
    library: Library, document: Document, own: Placed, order: Order, model: str | None, repositories: Repositories
) -> Arm:
    whole, stated = document.placed, own.value or {}
    ways = {"workflow", "agent", "milestone"} if stated.keys() & {"workflow", "agent"} else set()
    ways -= {"milestone"} if stated.get("workflow", "") == whole.value.get("workflow") else set()
    given = {key: whole.at(key) for key in KEYS if key in whole.value and key not in ways}
    given |= {key: own.at(key) for key in stated}
    said = {key: one.value for key, one in given.items()}
    if ("workflow" in said) == ("agent" in said) or {"agent", "milestone"} <= said.keys():
        hint = "Give it either `agent`, or `workflow` with any `milestone`; here or at the top of the suite."
        raise BadInput(own.problem(f"the arm '{own.where[-1]}' does not say just one thing to run", hint))
    brought = _project_files(document)
    files = Bundle({**_own_files(library), **brought, **_skills(library, document, given.get("skills"))})
    before = dict(files)
    for holder in (one for one in (whole, own) if one.value):
        _amend(files, library, document, holder)
    amended = [path for path, file in files.items() if before.get(path) != file]
    if "agent" in said:
        _add_workflow(files, document, given["agent"], order, said)
    return Arm(
        str(own.where[-1]),
        own,
        files,
        said.get("workflow", ALONE),
        said.get("milestone"),
        {**whole.value.get("options", {}), **stated.get("options", {})},
        stated.get("model") or model or said.get("model"),
        said.get("repair", True),
        said.get("inherit", False),
        bool(said.get("skills")),
        brought.digests(),
        amended,
        repositories,
    )


def _own_files(library: Library) -> Bundle:
    files, root = Bundle(), library.project.root
    for name in (name for name in library.files() if not name.startswith(_UNUSED) and (library.own / name).is_file()):
        files |= _copied(library, library.own / name, f"prompts/{name}")
    for path in shelves.agent_files([root]):
        files |= _copied(library, path, library.project.name_of(path))
    return files


def _copied(library: Library, place: Path, name: str) -> Bundle:
    """Read a prompt or a skill. A run sees only the copy, so a link out of the project is noted here, for consent."""
    files = Bundle.read(place, name)
    for path in (place / one.removeprefix(name).lstrip("/") for one in files):
        library.note_if_outside(path, path)
    return files


def _project_files(document: Document) -> Bundle:
    files = Bundle()
    for one in document.placed.each("project_files"):
        if not (place := document.project.root / (path := plain_path(one, one.value).rstrip("/"))).exists():
            raise BadInput(one.problem(f"the project has no '{one.value}'", "Give a path from the project's folder."))
        files |= Bundle.read(document.confined(place, one), path)
    return files


def _skills(library: Library, document: Document, listed: Placed | None) -> Bundle:
    known = library.skills.by_name
    folders = {name: skill.folder for name, skill in known.items() if skill.is_offered and listed is None}
    for one in (listed.at(index) for index in range(len(listed.value))) if listed else ():
        if place := document.find(f"{one.value.removesuffix('/SKILL.md')}/SKILL.md", one):
            folders[place.parent.resolve().name] = document.confined(place.parent, one)
        elif one.value in known:
            folders[one.value] = known[one.value].folder
        else:
            hint = f"Give a skill's name, or the path of a folder that has a SKILL.md. {suggest(one.value, known)}"
            raise BadInput(one.problem(f"there is no skill '{one.value}'", hint))
    return Bundle.of(
        file for one in folders.values() for file in _copied(library, one, f"prompts/{SKILLS}{one.name}").values()
    )


def _amend(files: Bundle, library: Library, document: Document, holder: Placed) -> None:
    if isinstance(laid := holder.value.get("prompts", {}), str):
        if not (folder := document.locate(holder.at("prompts"))).is_dir():
            hint = f"Name a folder that is laid out as prompts/ is, or write: prompts: {{NAME: {laid}}}"
            raise BadInput(holder.problem(f"'{laid}' is not a folder", hint, ["prompts"]))
        files |= Bundle.read(folder, "prompts")
    for name in laid if isinstance(laid, dict) else ():
        files |= Bundle.read(document.locate(one := holder.at("prompts", name)), _under_prompts(one, name))
    for name, more in holder.value.get("append", {}).items():
        path = _under_prompts(one := holder.at("append", name), name)
        text = files[path].text if path in files else library.source(path, one.problem).text
        files.put(path, f"{(text or '').rstrip()}\n\n{more.strip()}\n")


def _under_prompts(placed: Placed, name: str) -> str:
    path = plain_path(placed, name.removeprefix("prompts/"), is_file=True)
    return f"prompts/{path}{'' if path.endswith(('.md', '.yaml', '.yml', '.json')) else '.md'}"


def _add_workflow(files: Bundle, document: Document, agent: Placed, order: Order, said: Mapping[str, Any]) -> None:
    """So an agent runs in the one loop that there is. The task is an option's value, which is never a template."""
    name, whole = agent.value, document.placed
    if name.endswith(".md") and (path := document.find(name, agent)) and not _is_a_prompt(path, document):
        for beside in (path, *path.parent.glob("*.md")):  # which it may extend
            files |= Bundle.read(document.confined(beside, agent), f"{_AGENTS}/{beside.name}")
        name = f"{_AGENTS}/{path.name}"
    for one in (one for one in whole.each("delivers") if is_glob(one.value.rstrip("/"))):
        raise BadInput(
            one.problem("an `agent` must be told just what to write", "Name files, or a folder with its '/'.")
        )
    writes = [*order.delivers, *([SKILLS] if said.get("inherit") else [])]
    step = {"step": "work", "agent": name, "task": "{{ task }}", "writes": writes}
    step |= {"network": whole.value.get("network", False)}
    kept = {"repository": {"folder": order.app.folder, "ignore": list(order.app.ignore)}} if order.app else {}
    data = {"options": {"task": order.task}, **kept, "milestones": {"work": [step]}}
    files.put(f"prompts/workflows/{ALONE}.yaml", dump_file(data))


def _is_a_prompt(path: Path, document: Document) -> bool:
    """One that the arm's own `prompts` and `append` may change."""
    return path.resolve().is_relative_to(document.project.root / "prompts")
