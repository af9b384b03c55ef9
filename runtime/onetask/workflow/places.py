"""The mistakes that can be seen in a workflow's paths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from onetask.errors import BadInput, Problem
from onetask.project.layout import BRIEF
from onetask.project.paths import is_glob, overlap, tidy
from onetask.workflow.spec import NUMBER, Entry, Placed, pattern_of, without_templates


def vet_paths(placed: Placed) -> None:
    for key in ("each", "reads", "judges", "writes", "notes", "criteria"):
        for one in placed.each(key):
            pattern = pattern_of(one.value, placed.value.get("each", ""))
            literal = without_templates(one.value)
            if not tidy(pattern):
                raise BadInput(
                    one.problem(f"'{one.value}' leads out of the workspace", "Use a path inside it, with '/'.")
                )
            if key == "each" and ("{" in one.value or not ("#" in literal or is_glob(literal))):
                hint = "Write FILE#LIST, or a pattern such as notes/*.md, with no template."
                raise BadInput(one.problem(f"'{one.value}' is not a list to run over", hint))
            if key in ("writes", "judges", "notes") and "#" in literal:
                raise BadInput(one.problem(f"'{key}' takes whole files", "Remove the part after '#'."))
            if key in ("writes", "notes") and (is_glob(literal.rstrip("/")) or pattern == BRIEF):
                hint = f"Name a file other than {BRIEF}, or a folder with '/' at its end."
                raise BadInput(one.problem(f"a step cannot write '{one.value}'", hint))
            if key in ("writes", "notes") and "each" in placed.value and "{" not in one.value:
                hint = "Put {{ item.id }} in the path."
                raise BadInput(one.problem(f"every item would write '{one.value}'", hint))
            if key == "notes" and literal.endswith("/"):
                raise BadInput(one.problem("'notes' is one file", "Remove the '/' at its end."))
            if key == "criteria" and "#" not in literal:
                raise BadInput(one.problem(f"'{one.value}' selects nothing", "Write FILE#FIELD."))


def vet_places(whole: Placed, entries: Sequence[Entry]) -> None:
    """Those that the runtime itself writes or serves."""
    problems: list[Problem] = []
    if "repository" in whole.value:
        folder = whole.at("repository", "folder")
        if not (_is_plain(folder.value) and folder.value.endswith("/")):
            problems.append(folder.problem("this is no folder of the workspace", "Write one such as app/."))
    for entry in entries:
        judged = [without_templates(one.value) for one in entry.placed.each("judges")]
        if entry.get("app") and not (len(judged) == 1 and judged[0].endswith("/") and not is_glob(judged[0][:-1])):
            problems.append(entry.placed.problem("an app is one folder", "Write one such as app/.", ["judges"]))
        problems += _of_reports(entry, entries) if entry.get("reports") else ()
    if problems:
        raise BadInput(*problems)


def _of_reports(gate: Entry, entries: Sequence[Entry]) -> Iterator[Problem]:
    if gate.get("each"):
        yield gate.placed.problem("a gate with 'each' has no reports", "Remove one of them.", ["reports"])
    taken = [BRIEF, *gate.judge_patterns, *(pattern for entry in entries for pattern in entry.write_patterns)]
    for kind, path in gate.get("reports").items():
        placed = gate.placed.at("reports", kind)
        if not _is_plain(path) or path.endswith("/") != (kind == "screenshots"):
            hint = "Name a folder, with '/' at its end." if kind == "screenshots" else "Name a file, with no template."
            yield placed.problem(f"'{path}' is no place for that", hint)
        elif kind == "feedback" and NUMBER not in path:
            yield placed.problem(f"every iteration would write '{path}'", f"Put {NUMBER} where its number goes.")
        elif any(overlap(str(tidy(path)).replace(NUMBER, "*"), one) for one in taken):
            yield placed.problem(f"'{path}' is among the files that are written or judged", "Choose a place apart.")


def _is_plain(path: str) -> bool:
    return bool(tidy(path)) and not is_glob(path.rstrip("/")) and not set(path) & set("{#")
