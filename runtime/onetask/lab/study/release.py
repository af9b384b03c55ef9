"""The release: one zip file, from which the report can be made again."""

from __future__ import annotations

import hashlib
import io
import json
import platform
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.lab.evals.bundles import Bundle
from onetask.lab.evals.report import REPORT, RESULTS
from onetask.lab.evals.runs import read_conversations, runtime_version
from onetask.lab.evals.work import scratch
from onetask.lab.evolve.agents import redact
from onetask.lab.study import registration, report
from onetask.lab.study.blocks import REFEREE, Block
from onetask.lab.study.registration import COPY, Registration, Study
from onetask.lab.study.report import StudyRecord
from onetask.project import LEDGER, Project
from onetask.project.files import FORMAT, JsonLinesFile, require_known_format, storable, write_atomic
from onetask.store.comments import fenced
from onetask.words import some

RECORD, SUMS = "record.json", "SHA256SUMS"
_ABOUT = f"""\
# A study made with onetask

- `{REPORT}`, `{RESULTS}`: the findings. To make them again: `agents study report THIS.zip --out DIR`
- `{registration.REGISTRATION_FILE}`: the design, the splits, the model ids, and the hashes \
that were taken before the first run.
- `{COPY}/`: the preregistration, the episodes and the prompts, as they were hashed.
- `{RECORD}`: each block's seed, decisions, costs and locked scores, and any ratings.
- `blocks/`: each cell's diff, ledger and transcripts. What looked like a secret has been taken out.
- `environment.json`: the versions of Python and of each package on the machine that made this file.
- `{SUMS}`: the hash of every other file.
"""


def write(study: Study, record: StudyRecord, project: Project, path: Path) -> None:
    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return storable(redact(value.replace(f"{study.folder}/", ""), project.root))
        if isinstance(value, dict):
            return {key: clean(one) for key, one in value.items()}
        return list(map(clean, value)) if isinstance(value, list) else value

    raters = {
        name: f"rater-{number}" for number, name in enumerate(dict.fromkeys(one["rater"] for one in record.ratings), 1)
    }
    ratings = [one | {"rater": raters[one["rater"]], "note": clean(one["note"])} for one in record.ratings]
    observations = [
        one
        | {
            "cells": {
                name: cell | {key: clean(cell[key]) for key in ("diff", "hypothesis", "failure")}
                for name, cell in one["cells"].items()
            }
        }
        for one in record.observations
    ]
    record = replace(record, observations=observations, ratings=ratings)

    def files() -> Iterator[tuple[str, bytes]]:
        yield "README.md", _ABOUT.encode()
        yield registration.REGISTRATION_FILE, _json(record.registration.said)
        yield RECORD, _json({"observations": observations, "ratings": ratings, "usd": record.usd})
        yield "environment.json", _json(_environment())
        yield from ((name, one.raw) for name, one in Bundle.read(study.folder / COPY, COPY).items())
        with scratch(project) as root:
            report.write_report(root, report.of_study(record))
            yield from ((name, (root / name).read_bytes()) for name in (REPORT, RESULTS))
        for block in sorted(study.blocks, key=lambda one: one.place):
            yield from ((f"{block.place}/{name}", text.encode()) for name, text in _of_block(block, clean) if text)

    packed, sums = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, raw in files():
            archive.writestr(name, raw)
            sums.append(f"{hashlib.sha256(raw).hexdigest()}  {name}\n")
        archive.writestr(SUMS, "".join(sums))
    write_atomic(path, packed.getvalue())


def _of_block(block: Block, clean: Callable[[Any], Any]) -> Iterator[tuple[str, str]]:
    cells = (block.stored() or {})["cells"]
    for name in (*cells, REFEREE):
        folder = block.folder / name
        lines = JsonLinesFile(folder / LEDGER, f"{block.place}/{name}/{LEDGER}", "Remove that line.").read()
        yield f"{name}/ledger.jsonl", "".join(f"{json.dumps(clean(one))}\n" for one in lines)
        yield f"{name}/change.diff", clean(cells.get(name, {}).get("diff", ""))
        yield f"{name}/transcripts.md", clean("\n\n".join(_transcripts(folder)))


def _transcripts(folder: Path) -> Iterator[str]:
    journals = (*folder.glob("**/.onetask/journals/**/*.jsonl"), *folder.glob("**/score/judge-*/*.jsonl"))
    for path in sorted(journals, key=lambda one: (one.stat().st_mtime_ns, one)):
        for talk in read_conversations([path]):
            yield f"# {talk.who}\n\nIn {path.relative_to(folder).as_posix()}"
            yield from (f"## {role}\n\n{fenced(text)}" for role, text in talk.turns)


def _environment() -> dict[str, Any]:
    packages = {one.name: one.version for one in metadata.distributions() if one.name}
    system = {"python": platform.python_version(), "system": platform.system(), "machine": platform.machine()}
    return {"onetask": runtime_version(), **system, "packages": dict(sorted(packages.items()))}


def _json(data: dict[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **data}, indent=1).encode()


def is_one(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {RECORD, SUMS} <= {*archive.namelist()}
    return False


def read(path: Path, name: str) -> StudyRecord:
    """Nothing in it is unpacked or run."""
    try:
        with zipfile.ZipFile(path) as archive:
            sums = {row[66:]: row[:64] for row in archive.read(SUMS).decode().splitlines()}
            found = {one: _hash(archive, one) for one in archive.namelist() if one != SUMS and not one.endswith("/")}
            if changed := sorted(one for one in {*sums, *found} if sums.get(one) != found.get(one)):
                raise BadInput(
                    Problem(name, None, f"has been changed since it was made: {some(changed)}", "Fetch it again.")
                )
            said, record = (json.loads(archive.read(one)) for one in (registration.REGISTRATION_FILE, RECORD))
            for one in (said, record):
                require_known_format(one.pop("format"), name)
            return StudyRecord(Registration.of(said, name), record["observations"], record["ratings"], record["usd"])
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise BadInput(
            Problem(name, None, "is no whole release of a study", "Give a file that `agents study release` made.")
        ) from error


def _hash(archive: zipfile.ZipFile, name: str) -> str:
    return hashlib.sha256(archive.read(name)).hexdigest()
