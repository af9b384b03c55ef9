"""REPORT.md: one change, for a person to read. Nothing is ever read back from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from onetask.evals.bundles import EVALS
from onetask.evolve import answers, telling
from onetask.evolve.ledger import Change
from onetask.evolve.targets import REPORT
from onetask.project.files import storable, write_atomic
from onetask.project.lines import Line
from onetask.project.source import dump_file
from onetask.review.comments import as_text, fenced


def write(change: Change) -> None:
    asked = (f"q{one['number']}. {telling.question(one)}" for one in answers.unanswered(change))
    tried, confirmed = telling.deciding_trial(change), change.last("confirmed")
    sections = {
        "The request": [as_text(change.opening.get("request", ""))],
        "Diagnosis": [_listed(telling.diagnosis(change))],
        "Questions": [_listed(asked)],
        "The contract": [fenced(dump_file(confirmed["contract"]), "yaml")] if confirmed else [],
        "Candidates": [fenced(one["diff"], "diff") for one in change.all("proposed") if one["candidate"]],
        "The trial": [_listed(telling.trial(change)), *_tables(change, tried)],
        "Next": [fenced(said, "sh")]
        if (said := "\n".join(f"agents {one}" for one in telling.commands(change)))
        else [],
    }
    parts = [
        f"# {as_text(change.name)}",
        as_text(f"{change.place}: {telling.standing(change)}. {telling.spent(change)}"),
    ]
    for title, texts in sections.items():
        parts += [f"## {title}", *filter(None, texts)] if any(texts) else []
    write_atomic(change.folder / REPORT, storable("\n\n".join(parts)) + "\n", synced=False)


def _listed(rows: Iterable[str]) -> str:
    return "\n".join(f"{'  ' * row.startswith(' ')}- {as_text(row)}" for row in rows)


def _tables(change: Change, tried: Line) -> Iterator[str]:
    if not tried.get("rollouts"):
        return
    rows = ["| Version | Slice | Case | The incumbent's runs | Its own |", "|---|---|---|---|---|"]
    for one in tried["candidates"]:
        parts = {**one["slices"], "locked": tried["locked"] if one["candidate"] == tried["candidate"] else None}
        for kind, case, both in ((k, *each) for k, part in parts.items() if part for each in part["scores"].items()):
            cells = [one["name"], kind, as_text(case), *(", ".join(f"{score:.2f}" for score in side) for side in both)]
            rows.append(f"| {' | '.join(cells)} |")
    yield "\n".join(rows)
    yield f"Every run is kept under `{EVALS}/evolve/{change.name}/`."
