"""Shows a gate's judge the figures and pictures in its files, as readers will see them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from onetask.agent import Attachment
from onetask.engine.snapshot import Snapshot
from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.typeset import document, markup, pictures
from onetask.typeset.lint import texts_of

_MOST_PICTURES = 40
_PIXELS_AN_INCH = 130  # Enough to read a label. A judge pays by the pixel.


def pictures_in(snapshot: Snapshot, files: Sequence[Content]) -> list[Attachment]:
    """Return each picture once, with its answers drawn in."""
    found: dict[document.Picture, list[str]] = {}
    for content in (one for one in files if not snapshot.is_secret(one)):
        for picture in _pictures_of(snapshot, content):
            found.setdefault(picture, []).append(content.path)
    message, shown = snapshot.session.library.message, []
    for number, (picture, paths) in enumerate(islice(found.items(), _MOST_PICTURES), 1):
        image = pictures.svg_to_png(picture.raw, _PIXELS_AN_INCH) if picture.media_type == pictures.SVG else picture.raw
        about = message("picture", paths=list(dict.fromkeys(paths)), alt=picture.alt)
        shown.append(Attachment(message("picture_name", number=number), about, image, essential=True))
    return shown


def _pictures_of(snapshot: Snapshot, content: Content) -> Iterator[document.Picture]:
    with suppress(BadInput):  # A draft judges files that fail their checks.
        for text in (one for _, one in texts_of(content) if "figure" in one or "![" in one):
            html = pictures.embedded(markup.markdown(text, answers=True), content.path, snapshot.files.get)
            yield from (one for one in document.walk(document.read_html(html)) if isinstance(one, document.Picture))
