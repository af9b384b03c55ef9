"""A study's release: one zip file, from which its report can be made again."""

import hashlib
import io
import json
import platform
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.lab.evals.bundles import Bundle, Data, open_lines, relative
from onetask.lab.evals.report import REPORT, RESULTS
from onetask.lab.evals.runs import oldest_first, read_conversations
from onetask.lab.evals.work import scratch_folder
from onetask.lab.evolve.agents import redact
from onetask.lab.study.blocks import REFEREE, Block
from onetask.lab.study.registration import COPY, REGISTRATION_FILE, Registration, Study
from onetask.lab.study.report import StudyRecord, study_results, write_study_report
from onetask.project import LEDGER, Project
from onetask.project.files import FORMAT, require_known_format, runtime_version, storable, write_atomic
from onetask.store.comments import fenced
from onetask.store.lines import changed_keys
from onetask.words import some

RECORD, SUMS = "record.json", "SHA256SUMS"
_ABOUT = f"""\
# A study made with onetask

- `{REPORT}`, `{RESULTS}`: the findings. To make them again: `agents study report THIS.zip --out DIR`
- `{REGISTRATION_FILE}`: the design, the splits, the model ids, and the hashes \
that were taken before the first run.
- `{COPY}/`: the preregistration, the episodes and the prompts, as they were hashed.
- `{RECORD}`: each block's seed, decisions, costs and locked scores, and any ratings.
- `blocks/`: each cell's diff, ledger and transcripts. What looked like a secret has been taken out.
- `environment.json`: the versions of Python and of each package on the machine that made this file.
- `{SUMS}`: the hash of every other file.
"""


def write_release(study: Study, project: Project, path: Path) -> None:
    """Packs the study, with raters' names replaced by numbers and whatever looks like a secret taken out."""

    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return storable(redact(value.replace(f"{study.folder}/", ""), project.root))
        if isinstance(value, dict):
            return {key: clean(one) for key, one in value.items()}
        return list(map(clean, value)) if isinstance(value, list) else value

    record = StudyRecord.of(study, project)
    raters = list(dict.fromkeys(rating["rater"] for rating in record.ratings))
    for rating in record.ratings:
        rating.update(rater=f"rater-{raters.index(rating['rater']) + 1}", note=clean(rating["note"]))
    for cell in (cell for block in record.observations for cell in block["cells"].values()):
        cell.update({key: clean(cell[key]) for key in ("diff", "hypothesis", "failure")})

    def files() -> Iterator[tuple[str, bytes]]:
        yield "README.md", _ABOUT.encode()
        yield REGISTRATION_FILE, _json(record.registration.values)
        yield RECORD, _json({"observations": record.observations, "ratings": record.ratings, "usd": record.usd})
        yield "environment.json", _json(_environment())
        yield from ((name, one.raw) for name, one in Bundle.read(study.folder / COPY, COPY).items())
        with scratch_folder(project) as root:
            write_study_report(root, study_results(record))
            yield from ((name, (root / name).read_bytes()) for name in (REPORT, RESULTS))
        for block in sorted(study.blocks, key=lambda one: one.place):
            yield from ((f"{block.place}/{name}", text.encode()) for name, text in _block_files(block, clean) if text)

    packed, sums = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, raw in files():
            archive.writestr(name, raw)
            sums.append(f"{hashlib.sha256(raw).hexdigest()}  {name}\n")
        archive.writestr(SUMS, "".join(sums))
    write_atomic(path, packed.getvalue())


def _block_files(block: Block, clean: Callable[[Any], Any]) -> Iterator[tuple[str, str]]:
    cells = (block.stored() or {})["cells"]
    for name in (*cells, REFEREE):
        folder = block.folder / name
        lines = open_lines(folder / LEDGER, f"{block.place}/{name}/{LEDGER}").read()
        yield f"{name}/ledger.jsonl", "".join(f"{json.dumps(clean(one))}\n" for one in lines)
        yield f"{name}/change.diff", clean(cells.get(name, {}).get("diff", ""))
        yield f"{name}/transcripts.md", clean("\n\n".join(_transcripts(folder)))


def _transcripts(folder: Path) -> Iterator[str]:
    journals = (*folder.glob("**/.onetask/journals/**/*.jsonl"), *folder.glob("**/score/judge-*/*.jsonl"))
    for conversation in read_conversations(oldest_first(journals)):
        yield f"# {conversation.title()}\n\nIn {relative(conversation.journal, folder)}"
        yield from (f"## {role}\n\n{fenced(text)}" for role, text in conversation.turns)


def _environment() -> Data:
    packages = {one.name: one.version for one in metadata.distributions() if one.name}
    system = {"python": platform.python_version(), "system": platform.system(), "machine": platform.machine()}
    return {"onetask": runtime_version(), **system, "packages": dict(sorted(packages.items()))}


def _json(data: Data) -> bytes:
    return json.dumps({"format": FORMAT, **data}, indent=1).encode()


def is_release(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {RECORD, SUMS} <= {*archive.namelist()}
    return False


def read_release(path: Path, name: str) -> StudyRecord:
    """Reads the record in a release, after checking every hash. Nothing in it is unpacked or run."""
    try:
        with zipfile.ZipFile(path) as archive:
            sums = {row[66:]: row[:64] for row in archive.read(SUMS).decode().splitlines()}
            files = (one for one in archive.namelist() if one != SUMS and not one.endswith("/"))
            if changed := changed_keys(sums, {one: hashlib.sha256(archive.read(one)).hexdigest() for one in files}):
                message = f"has been changed since it was made: {some(changed)}"
                raise BadInput(Problem(name, None, message, "Fetch it again."))
            registered, record = (json.loads(archive.read(one)) for one in (REGISTRATION_FILE, RECORD))
        for one in (registered, record):
            require_known_format(one.pop("format"), name)
        return StudyRecord(Registration.of(registered, name), record["observations"], record["ratings"], record["usd"])
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        hint = "Give a file that `agents study release` made."
        raise BadInput(Problem(name, None, "is no whole release of a study", hint)) from error
