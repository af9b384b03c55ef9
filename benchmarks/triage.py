"""Measure how well the triage tells edits that matter from those that do not, on the model-labelled edits beside this.

It calls a real model, at the endpoint and with the key that the environment names: one call for each edit.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

from onetask import Workspace
from onetask.agent import Session
from onetask.engine import triage
from onetask.engine.jobs import TriageJob
from onetask.engine.prepare import reopen
from onetask.engine.status import RunMemory, StatusOptions, status
from onetask.project import Project
from support.stored import copy_example

EDITS = Path(__file__).with_name("triage_edits.yaml")


@dataclass(frozen=True)
class Outcome:
    id: str
    kind: str
    matters: bool
    asked: int  # how many steps and gates the triage could have carried
    affected: list[str]
    missed: list[str]  # those that were carried, although the label says that the edit affects them
    reason: str


async def measure(edit: dict[str, Any], root: Path, model: str | None = None) -> Outcome:
    """Make one edit to a new copy of the stored example, and run only the triage."""
    project = Project(root)
    copy_example(root)
    if model:  # another model for the whole workspace would make everything stale
        prompt = (Session(project).library.built_in / "runtime/triage.md").read_text(encoding="utf-8")
        (root / "prompts/runtime").mkdir(parents=True)
        (root / "prompts/runtime/triage.md").write_text(prompt.replace("---\n", f"---\nmodel: {model}\n", 1), "utf-8")
    name = Workspace("example", project).paths.file_name(edit["file"])
    text = (root / name).read_text(encoding="utf-8")
    (root / name).write_text(text.replace(edit["old"], edit["new"]), encoding="utf-8")

    async with Session(project) as session:
        before = status(reopen(session, "example"), StatusOptions(memory=RunMemory()))
        asked = [row for row in before.rows.values() if isinstance(row.job, TriageJob)]
        if asked:
            await triage.run_job(before, asked[0])
    after = before.again().rows
    carried = {row.key: reason for row in asked if (reason := after[row.key].carried) is not None}
    affected = list(before.snapshot.record.affected)  # what waits for a rewrite has not been asked about yet
    missed = [key for key in edit["affects"] if key in carried]
    return Outcome(
        edit["id"],
        edit["kind"],
        edit["matters"],
        len(affected) + len(carried),
        affected,
        missed,
        next(iter(carried.values()), ""),
    )


def summary(outcomes: list[Outcome]) -> str:
    mattering, harmless = ([one for one in outcomes if one.matters is matters] for matters in (True, False))
    missed = [f"{one.id} ({', '.join(one.missed)})" for one in mattering if one.missed]
    not_cleared = [one.id for one in harmless if one.affected or not one.asked]
    return (
        f"Missed {len(missed)} of the {len(mattering)} edits that matter: {', '.join(missed) or 'none'}\n"
        f"Cleared {len(harmless) - len(not_cleared)} of the {len(harmless)} that do not. "
        f"Not cleared: {', '.join(not_cleared) or 'none'}"
    )


async def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.triage", description=__doc__)
    parser.add_argument("ids", nargs="*", help="measure only these edits")
    parser.add_argument("--model", help="the triage's model (default: that of the course)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="also write each outcome there, as JSON")
    given = parser.parse_args()
    edits = [one for one in yaml.safe_load(EDITS.read_bytes())["edits"] if one["id"] in given.ids or not given.ids]
    with tempfile.TemporaryDirectory() as scratch:
        trials = (measure(one, Path(scratch).resolve() / one["id"], given.model) for one in edits)
        outcomes = await asyncio.gather(*trials)
    if given.out:
        given.out.write_text(json.dumps(list(map(asdict, outcomes)), indent=1), encoding="utf-8")
    print(summary(outcomes))


if __name__ == "__main__":
    asyncio.run(main())
