"""Makes a labelled set from a finished workspace, by planting one fault at a time in copies of a gate's files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from random import Random
from typing import Any

from onetask.api import Move, Row, Status
from onetask.errors import BadInput, relative_path, suggest
from onetask.lab.evals.bundles import Bundle, Data, File
from onetask.lab.evals.gates import FAULTY, GOOD
from onetask.lab.evals.prose_faults import NOT_DROPPED, NUMBER_CHANGED, TERM_REPLACED, Fault, Prose, values_in
from onetask.lab.evals.question_faults import KEY_SWAPPED, SECOND_RIGHT_OPTION, question_faults
from onetask.project.content import DATA_ENDINGS, Content, serialize
from onetask.project.files import digest, read_text, write_atomic
from onetask.project.source import KeyPath, dump_yaml
from onetask.project.splice import with_data
from onetask.schema import find_violations
from onetask.words import count, some
from onetask.workflow.expand import ShownFile, Unit
from onetask.workflow.spec import Gate

KINDS = NUMBER_CHANGED, KEY_SWAPPED, SECOND_RIGHT_OPTION, NOT_DROPPED, TERM_REPLACED
CASES, DEFAULT_FAULTS = "cases.yaml", 20
_CONTEXT = 40  # characters on each side of a change, so that a person can judge it in the set


@dataclass(frozen=True)
class _Candidate:
    unit: Unit
    shown: ShownFile
    fault: Fault

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """What the faults are spread over, the most important first."""
        return [(self.fault.kind,), ("unit", self.unit.key), (self.fault.kind, self.shown.label)]


def plant(status: Status, gate: str, wanted: int, seed: int, folder: Path) -> list[str]:
    """Writes the set into the folder, with a copy of the workspace. Returns what to tell the user about it."""
    snapshot, name = status.snapshot, status.snapshot.workspace.name
    if folder.resolve().is_relative_to(snapshot.files.root):
        raise BadInput(f"{relative_path(folder)} is in the workspace, which is never changed. Name another --out.")
    gates = [one.name for one in snapshot.workflow.entries if isinstance(one, Gate)]
    if gate not in gates:
        raise BadInput(f"The workflow of '{name}' has no gate '{gate}'. {suggest(gate, gates)}")
    rows = [row for row in status.rows.values() if row.unit.entry.name == gate and not row.unit.is_list]
    if not (units := [row.unit for row in rows if _has_passed(status, row)]):
        raise BadInput(f"Nothing in '{name}' has passed '{gate}' as it stands. Finish the work, or name another gate.")
    if not (faulty := _faulty_cases(status, units, wanted, Random(seed))):
        message = f"No fault can be planted in what '{gate}' judges in '{name}'."
        raise BadInput(f"{message} Label cases by hand, under suites/gates/.")
    files, settings = _copy_of(status, units), snapshot.settings
    copy = f"files-{digest(files.digests())[:8]}"
    labelled = {
        "description": f"The workspace {name}, as it passed and with faults that code planted (seed {seed}).",
        "workflow": settings.workflow,
        **{key: value for key, value in (("options", settings.options), ("model", settings.model)) if value},
        "files": copy,
        "repeats": 1,
        "cases": {_good_name(unit): {"gate": unit.key, "label": GOOD} for unit in units} | faulty,
    }
    _write_set(folder / CASES, dump_yaml(labelled))
    files.lay_out(folder / copy)
    kinds = Counter(case["kind"] for case in faulty.values())
    made = ", ".join(f"{kinds[kind]} {kind}" for kind in KINDS if kinds[kind])
    notes = [f"Planted {count(len(faulty), 'fault')} ({made}), beside {count(len(units), 'good case')}."]
    if len(faulty) < wanted:
        notes.append(f"These files have no place for more, although {wanted} were asked for.")
    if wanted >= len(KINDS) and (absent := [kind for kind in KINDS if not kinds[kind]]):
        notes.append(f"Absent, since these files have no place for them: {', '.join(absent)}.")
    if left_out := [row.key for row in rows if not _has_passed(status, row)]:
        notes.append(f"Left out, as neither passed nor approved: {some(left_out)}.")
    return [*notes, f"The cases are in {relative_path(folder / CASES)}."]


def _good_name(unit: Unit) -> str:
    return "-".join(["good", *(item[:40] for item in unit.key.split("/")[1:]), digest(unit.key)[:4]])


def _has_passed(status: Status, row: Row) -> bool:
    """True if the files as they stand are approved or have passed, even if the gate has since been changed."""
    snapshot, unit = status.snapshot, row.unit
    if row.move is Move.APPROVED:
        return True
    if not unit.is_whole or any(snapshot.unanswered(one.content.path) for one in unit.judged):
        return False
    if row.verdict and row.verdict.outcome(unit.rubric) == "pass":
        return True
    now = {one.label: one.digest for one in (*unit.judged, *unit.reads)}
    passes = {one.name for one in snapshot.gate_comments.get(row.key, ()) if one.header.get("verdict") == "pass"}
    last = snapshot.verdicts(row.key)[-1:]
    return any(one.name in passes and snapshot.files.is_same({**one.judged, **one.read}, now) for one in last)


def _copy_of(status: Status, units: Sequence[Unit]) -> Bundle:
    """Returns the workspace's files without its secrets. One that the gate is given stays, as an empty file."""
    snapshot, files = status.snapshot, Bundle()
    shown = {one.content.path for unit in units for one in (*unit.judged, *unit.reads)}
    for path in sorted({*snapshot.files.names()} - {*snapshot.record.left_behind} | shown):
        with suppress(BadInput):  # it is too large or leads out of the workspace, so no gate was shown it
            if (content := snapshot.files.get(path)) and not snapshot.is_secret(content):
                files[path] = File.at(snapshot.files.root / path, path, content.raw)
            elif path in shown:
                files.put(path, "")
    return files


def _write_set(path: Path, text: str) -> None:
    """Writes the set under a line that has its digest, by which one that a person has edited is known."""

    def stamped(body: str) -> str:
        return f"# Written by `agents eval --plant` ({digest(body)[:8]}). It is not replaced once you edit it.\n{body}"

    name = relative_path(path)
    if path.exists() and (old := read_text(path, name)) != stamped(old.partition("\n")[2]):
        mend = "To run it, name it in place of --plant. To plant again, move it or name another --out."
        raise BadInput(f"{name} has been edited, and is not replaced. {mend}")
    write_atomic(path, stamped(text))


def _faulty_cases(status: Status, units: Sequence[Unit], wanted: int, random: Random) -> dict[str, Data]:
    """Takes the kinds in turn, each from the unit and the file that have had least. Asking for more only adds cases."""
    candidates = [one for unit in units for one in _candidates(status, unit, random)]
    random.shuffle(candidates)
    cases: dict[str, Data] = {}
    used: Counter[tuple[str, ...]] = Counter()
    while candidates and len(cases) < wanted:
        one = min(candidates, key=lambda one: [used[group] for group in one.groups])
        candidates = [other for other in candidates if other is not one]
        content, kind = one.shown.content, one.fault.kind
        if text := _planted_text(status, one):
            change = _as_replacement(content.text or "", text)
            case = {"gate": one.unit.key, "label": FAULTY, "kind": kind, "file": content.path, "replace": change}
            cases[f"{kind}-{digest(case)[:6]}"] = case
            used.update(one.groups)
    return cases


def _candidates(status: Status, unit: Unit, random: Random) -> Iterator[_Candidate]:
    snapshot, data = status.snapshot, {}
    shown = [one for one in (*unit.judged, *unit.reads) if not snapshot.is_secret(one.content)]
    for content in (one.content for one in shown if one.content.path.endswith((*DATA_ENDINGS, ".txt"))):
        with suppress(BadInput):
            data[content.path] = content.data
    entries = (one for _, one in values_in(data) if isinstance(one, dict) and isinstance(one.get("term"), str))
    terms = {one["term"]: str(one.get("definition", "")) for one in entries if one["term"].strip()}
    prose = Prose({one.content.path: one.text for one in shown}, terms, random)
    for one in unit.judged:
        if (path := one.content.path) in data and not snapshot.workflow.holds_code(path):
            faults = [*question_faults(data[path], prose.terms, random), *prose.faults(path, data[path])]
            yield from (_Candidate(unit, one, fault) for fault in faults)


def _planted_text(status: Status, candidate: _Candidate) -> str | None:
    """Returns the file with the fault, unless that would reformat it, break its schema, or be hidden from the judge."""
    shown, content = candidate.shown, candidate.shown.content
    for where, value in candidate.fault.changes.items():
        if (changed := _with_value(content, where, value)) is None:
            return None
        content = changed
    writer = status.expansion.writer_of(content.path)
    is_hidden = shown.part is not None and content.part(shown.label.partition("#")[2]) == shown.part
    is_invalid = writer and writer.schema and find_violations(content.data, writer.schema)
    return None if is_hidden or is_invalid or content.text == shown.content.text else content.text


def _with_value(content: Content, where: KeyPath, new: Any) -> Content | None:
    """Changes one value by retyping just the words that differ or, failing that, just the value."""
    path, text, data = content.path, content.text or "", deepcopy(content.data)
    if not where:
        return None
    holder = reduce(getitem, where[:-1], data)
    old, holder[where[-1]] = holder[where[-1]], new
    was, now = (str(one).lower() if isinstance(one, bool) else str(one) for one in (old, new))
    for reach in (_CONTEXT, 0):  # with little context it is slower, but finds words in text that is folded or escaped
        before, after = _differing(was, now, reach)
        for found in re.finditer(re.escape(before), text) if before else ():
            changed = Content(path, (text[: found.start()] + after + text[found.end() :]).encode())
            with suppress(BadInput):
                if changed.data == data:
                    return changed
    spliced = with_data(content, data) if path.endswith(DATA_ENDINGS) else None
    if spliced is None or (spliced.endswith(serialize(path, data)) and text != serialize(path, content.data)):
        return None
    return Content(path, spliced.encode())


def _differing(old: str, new: str, reach: int) -> tuple[str, str]:
    """Returns the part of each text that differs from the other, with this much around it, in whole words."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    start, end = max(start - reach, 0), max(end - reach, 0)
    while start and not old[start - 1].isspace():
        start -= 1
    while end and not old[-end].isspace():
        end -= 1
    return old[start : len(old) - end], new[start : len(new) - end]


def _shared_start(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _as_replacement(old: str, new: str) -> dict[str, str]:
    """Returns a case's `replace`, with enough around the change that its words are in the file only once."""
    reach = _CONTEXT
    while old.find((pair := _differing(old, new, reach))[0]) != old.rfind(pair[0]):
        reach *= 2
    return dict([pair])
