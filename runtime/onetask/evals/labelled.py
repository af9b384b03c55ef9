"""Labelled files on which a gate is measured: good ones, and ones with a fault planted."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem, suggest
from onetask.evals.bundles import Bundle, Document, plain_path
from onetask.evals.standard import FORMAT, OPTIONS, TEXT
from onetask.evals.suite import COUNT, DEFAULT_REPEATS, FILES, SUITES, find_file, known_files, named
from onetask.project.content import serialize
from onetask.project.layout import Project
from onetask.schema import fields
from onetask.workflow.load import collecting
from onetask.workflow.spec import Placed

GOOD, FAULTY = "good", "faulty"
_FOLDER = f"{SUITES}/gates"
_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_CASE = fields(
    *("gate", "label"),
    gate=TEXT,
    label={"enum": [GOOD, FAULTY]},
    files=FILES,
    file=TEXT,
    set={"type": "object"},
    replace=_TEXTS,
)
_FILE = fields(
    *("workflow", "cases"),
    format=FORMAT,
    description={"type": "string"},
    workflow=TEXT,
    options=OPTIONS,
    files=FILES,
    repeats=COUNT,
    shared={},
    cases={"type": "object", "minProperties": 1, "additionalProperties": _CASE},
)


@dataclass(frozen=True)
class Labelled:
    name: str
    placed: Placed
    gate: str  # with its item, if it has them
    label: str
    file: str | None  # where the fault is
    files: Bundle


@dataclass(frozen=True)
class LabelledSet:
    description: str
    workflow: str
    options: Mapping[str, Any]
    repeats: int
    cases: list[Labelled]


def read_labelled(project: Project, given: str | None, gate: str) -> LabelledSet:
    """From that file, or else the one under suites/gates/ that has cases for this gate."""
    paths: list[Path] = [find_file(project, given, _FOLDER)] if given else list(known_files(project, _FOLDER).values())
    gates: dict[str, Document] = {}
    for document in (Document.read(path, project, _FILE) for path in paths):  # the project's come last, and win
        gates |= {one["gate"].partition("/")[0]: document for one in document.placed.value["cases"].values()}
    if gate not in gates:
        where = given or f"{_FOLDER}/"
        raise BadInput(f"There are no labelled cases for the gate '{gate}' in {where}. {suggest(gate, gates)}")
    whole, problems, cases = (document := gates[gate]).placed, list[Problem | str](), []
    common = document.bundle(whole.at("files")) if "files" in whole.value else Bundle()
    for placed in (one for one in named(whole.at("cases"), "a case") if one.value["gate"].partition("/")[0] == gate):
        with collecting(problems):
            cases.append(_case(document, placed, common))
    if problems:
        raise BadInput(*problems)
    said = whole.value
    repeats = int(said.get("repeats", DEFAULT_REPEATS))
    return LabelledSet(said.get("description", ""), said["workflow"], said.get("options", {}), repeats, cases)


def _case(document: Document, placed: Placed, common: Bundle) -> Labelled:
    said = placed.value
    files = Bundle({**common, **(document.bundle(placed.at("files")) if "files" in said else {})})
    path = plain_path(placed.at("file"), said["file"], is_file=True) if "file" in said else None
    if path and path not in files:
        raise BadInput(placed.problem(f"its files have no {path}", suggest(path, files), ["file"]))
    if said.keys() & {"set", "replace"}:
        if path is None:
            raise BadInput(placed.problem("it does not say which file to change", "Add `file`."))
        files.put(path, _planted(placed, files, path))
    return Labelled(str(placed.where[-1]), placed, said["gate"], said["label"], path, files)


def _planted(placed: Placed, files: Bundle, path: str) -> str:
    text = files[path].text or ""
    if changes := placed.value.get("set"):
        data = deepcopy(files[path].data)
        for place, value in changes.items():
            *steps, last = (int(step) if step.isdecimal() else step for step in place.split("/"))
            try:
                (holder := reduce(getitem, steps, data))[last]
                holder[last] = value
            except (LookupError, TypeError) as error:
                hint = "Write a path such as questions/0/answer; lists count from 0."
                raise BadInput(placed.problem(f"{path} has no {place}", hint, ["set", place])) from error
        text = serialize(path, data)
    for old, new in placed.value.get("replace", {}).items():
        if not old or old not in text:
            raise BadInput(
                placed.problem(f"{path} does not say '{old[:60]}'", "Copy its words exactly.", ["replace", old])
            )
        text = text.replace(old, new)
    return text
