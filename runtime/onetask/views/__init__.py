"""A workspace's files as a person reads them. How each looks is data, under `prompts/views/`."""

from pathlib import Path

_STYLE_SHEETS = (Path(__file__).with_name("document.css"), Path(__file__).parents[1] / "typeset" / "maths.css")


def document_style() -> str:
    """Return the CSS for a file's content, on the review page and in exports."""
    return "".join(path.read_text(encoding="utf-8") for path in _STYLE_SHEETS)
