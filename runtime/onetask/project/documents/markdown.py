"""Turns the HTML that a document was converted to into markdown, with each list item's own number."""

from __future__ import annotations

import re
from collections.abc import Iterable

from markdownify import markdownify

_OPEN, _OPEN_IN_LIST, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"  # noncharacters, which no text holds
_LABELLED = re.compile(f"(?:(?:(\\d+)\\. |- )?{_OPEN_IN_LIST}|{_OPEN})([^{_CLOSE}]*){_CLOSE}")


def labelled(label: str) -> str:
    """Returns text for the start of a paragraph. `as_markdown` shows the label in place of HTML's own count."""
    return f"{_OPEN}{label}{_CLOSE}"


def html_table(rows: Iterable[Iterable[str]]) -> str:
    """Returns a table whose cells hold the given HTML."""
    lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "".join(["<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>"])


def wrapped(inner: str, **tags: object) -> str:
    """Returns HTML inside each tag whose value is true, as in `wrapped("3", sup=True)`."""
    for name in (name for name, applies in tags.items() if applies and inner.strip()):
        inner = f"<{name}>{inner}</{name}>"
    return inner


def as_markdown(page: str) -> tuple[str, bool]:
    """Returns the markdown, and whether any label says more than HTML's count of that item."""
    page = re.sub(f"(<li>\\s*(?:<p>)?){_OPEN}", rf"\1{_OPEN_IN_LIST}", page)
    page = re.sub(r"</(sup|sub|s|del|strong|em)><\1>", "", page)
    page = re.sub(r"<input [^>]*>", lambda found: "[x]" if "checked=" in found[0] else "[ ]", page)
    page = re.sub(r"(?s)<table\b.*?</table>", lambda found: found[0].replace("|", r"\|"), page)
    text = markdownify(
        page,
        heading_style="atx",
        bullets="-",
        escape_underscores=False,
        escape_asterisks=False,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        table_infer_header=True,
    )
    is_renumbered = any(count != label.strip("().") for count, label in _LABELLED.findall(text))
    return _LABELLED.sub(_label, text).strip(), is_renumbered


def _label(found: re.Match[str]) -> str:
    count, label = found.groups()
    return f"{count}. " if count == label.strip("().") else f"{label} ".lstrip()
