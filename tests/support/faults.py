"""The labelled faults for which a judge's reply is kept, planted in the example as if its writer had made them."""

from pathlib import Path

import yaml
from msgspec.structs import replace

from onetask.lab.evals.gates import read_labelled
from onetask.project import Project
from onetask.store import lines
from onetask.store.record import Record
from support.home import REPOSITORY

FOLDER = Path(__file__).parents[1] / "faults"  # the replies are model-authored
LABELLED = yaml.safe_load((REPOSITORY / "suites/gates/course.yaml").read_text(encoding="utf-8"))["cases"]
CASES = {path.stem: LABELLED[path.stem] for path in sorted(FOLDER.glob("*.json"))}


def plant(root, name):
    """A person's edit would pause the gate, and not go back."""
    cases = read_labelled(Project(root), None, CASES[name]["gate"].partition("/")[0]).cases
    [file] = (case.files[case.file] for case in cases if case.name == name)
    workspace = Project(root).workspace("example")
    (workspace.folder / file.path).write_bytes(file.raw)
    record = Record(workspace)
    wrote = record.last_delivery_of(file.path)
    record.append(
        lines.Claimed(who=wrote.who, path=file.path, digest=file.digest, attempt=1, journal="planted"),
        replace(wrote, files={file.path: file.digest}),
    )
