"""Draws the figures of the files that a gate judges, so that its judge sees what readers will."""

from collections.abc import Iterator, Sequence
from itertools import islice

from onetask.agent import Attachment
from onetask.engine.snapshot import Snapshot
from onetask.project.content import Content
from onetask.typeset import document, markup, pictures
from onetask.typeset.lint import texts_of

_MOST_FIGURES = 40
_PIXELS_AN_INCH = 130  # Enough to read a label. A judge pays by the pixel.


def drawn_figures(snapshot: Snapshot, files: Sequence[Content]) -> list[Attachment]:
    """Return each figure or SVG file once, with its answers drawn in. Other pictures are among what the gate reads."""
    found: dict[document.Picture, list[str]] = {}
    for content in (one for one in files if not snapshot.is_secret(one)):
        for drawing in _drawings_of(snapshot, content):
            found.setdefault(drawing, []).append(content.path)
    message, shown = snapshot.session.library.message, []
    for number, (drawing, paths) in enumerate(islice(found.items(), _MOST_FIGURES), 1):
        about = message("picture", paths=list(dict.fromkeys(paths)), alt=drawing.alt)
        image = pictures.svg_to_png(drawing.raw, _PIXELS_AN_INCH)
        shown.append(Attachment(message("picture_name", number=number), about, image, essential=True))
    return shown


def _drawings_of(snapshot: Snapshot, content: Content) -> Iterator[document.Picture]:
    for text in (one for _, one in texts_of(content) if "figure" in one.lower() or "![" in one):
        html = pictures.embedded(markup.markdown(text, answers=True), content.path, snapshot.files.get)
        parts = document.walk(document.read_html(html))
        yield from (one for one in parts if isinstance(one, document.Picture) and one.media_type == pictures.SVG)
