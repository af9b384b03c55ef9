"""The labelled faults for which a judge's reply is kept, planted in the stored example as its writer's work."""

import json
from pathlib import Path

import yaml
from msgspec.structs import replace

from onetask.lab.evals.gates import read_labelled
from onetask.project import Project
from onetask.store import lines
from onetask.store.record import Record
from support import course
from support.changes import kind_of
from support.wire import accounts, data

FOLDER = Path(__file__).parents[1] / "faults"  # the replies are model-authored
SUITE = FOLDER / "cases.yaml"
LABELLED = yaml.safe_load(SUITE.read_text(encoding="utf-8"))["cases"]
CASES = {path.stem: LABELLED[path.stem] for path in sorted(FOLDER.glob("*.json"))}


def recorded(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def reply(asked, name):
    """Returns the recorded verdict on that case, or the scripted course's reply if there is none or none is wanted."""
    if name not in CASES or kind_of(asked) not in ("judge", "review"):
        return course.sound(asked)
    said = recorded(name)
    findings = [{**one, "quote": ""} for one in said["findings"]]  # They were given before findings had quotations.
    return data({**said, **accounts(asked), "findings": findings})


def plant(root, name):
    """A person's edit would pause the gate, and not go back."""
    cases = read_labelled(Project(root), str(SUITE), CASES[name]["gate"].partition("/")[0]).cases
    [file] = (case.files[case.file] for case in cases if case.name == name)
    workspace = Project(root).workspace("example")
    (workspace.folder / file.path).write_bytes(file.raw)
    record = Record(workspace)
    wrote = record.last_delivery_of(file.path)
    record.append(
        lines.Claimed(who=wrote.who, path=file.path, digest=file.digest, attempt=1, journal="planted"),
        replace(wrote, files={file.path: file.digest}),
    )
