"""A verdict, as a person reads it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from onetask.review.comments import as_text
from onetask.review.rubric import Rubric

if TYPE_CHECKING:
    from onetask.review.verdict import Verdict


def for_a_person(verdict: Verdict, rubric: Rubric, before: Verdict | None) -> str:
    title = f"# Iteration {verdict.iteration}" if verdict.iteration else f"# Round {verdict.round}"
    if verdict.outcome(rubric) == "error":
        return f"{title}: no verdict\n\nNo reply of the judge's could be used. {as_text(verdict.summary)}"
    if not verdict.passes:
        rows = [f"{title}: it does not boot", "", f"{as_text(verdict.summary)} No judge was called.", ""]
        rows += [f"Regressed: iteration {before.iteration} did boot.", ""] if before else []
        return "\n".join([*rows, *(as_block(one.problem) for one in verdict.findings)])
    rows = [f"{title}: {verdict.outcome(rubric)}, {rubric.total(verdict.scores):.3g} of 10", ""]
    if objections := verdict.objections(rubric) + ["the judge asks for a person"] * verdict.needs_human:
        rows += [f"It does not pass: {'; '.join(objections)}.", ""]
    if verdict.shortened:
        rows += [f"This was a draft. The judge saw only the start of: {', '.join(verdict.shortened)}.", ""]
    if verdict.unseen:
        rows += [f"The judge was not shown: {as_text(', '.join(verdict.unseen))}.", ""]
    if verdict.repeats:
        rows += [f"The files are those of iteration {verdict.repeats}, so its verdict stands, with no call.", ""]
    rows += [f"{as_text(line)}\n" for line in verdict.summary.split("\n") if line.strip()]
    rows += ["| Criterion | Score | Weight | Floor |", "|---|---|---|---|"]
    for name, one in rubric.criteria.items():
        rows.append(f"| {as_cell(name)} | {verdict.scores[name]:.3g} | {one.weight:g} | {one.floor:g} |")
    rows += _since(verdict, before) if verdict.iteration else []
    rows += ["", "## Findings", ""] if verdict.findings else []
    for found in verdict.findings:
        rows.append(f"- **{found.severity}**, {as_text(found.file)}: {as_text(found.problem)}")
        rows.append(f"  - Fix: {as_text(found.fix)}")
    return "\n".join(rows)


def as_block(words: str) -> str:
    """Indented, so that nothing in them can end the block."""
    return "\n".join(f"    {line}" for line in re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", words).split("\n"))


def as_cell(words: str) -> str:
    return as_text(words).replace("|", "\\|")


def _since(verdict: Verdict, before: Verdict | None) -> list[str]:
    if before is None:
        return ["", "There are no earlier scores to compare these with."]
    pairs = [(name, before.scores[name], now) for name, now in verdict.scores.items() if name in before.scores]
    improved = [f"{as_text(name)} {was:.3g} to {now:.3g}" for name, was, now in pairs if now > was]
    regressed = [f"{as_text(name)} {was:.3g} to {now:.3g}" for name, was, now in pairs if now < was]
    rows = [f"- Improved: {', '.join(improved) or 'nothing'}", f"- Regressed: {', '.join(regressed) or 'nothing'}"]
    return ["", f"## Since iteration {before.iteration}", "", *rows]
