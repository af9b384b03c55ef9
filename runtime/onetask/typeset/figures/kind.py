"""What each kind of figure declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from onetask.schema import Schema, object_schema
from onetask.typeset.figures.canvas import WIDTHS, Canvas
from onetask.typeset.figures.reading import Data

Written = tuple[str, int, int]  # SVG, with its width and height
Writer = Callable[[Data, bool], Written]  # takes a figure, and whether to show its answer
_PROSE: Schema = {"type": "string", "maxLength": 1000}


@dataclass(frozen=True)
class Kind:
    """A kind of figure: its keys, and how it is drawn."""

    write: Writer
    elements: dict[str, Schema]
    """The keys that `answer` may have too."""
    settings: dict[str, Schema] = field(default_factory=dict)
    """The keys that both versions share."""
    required: Sequence[str] = ()

    @cached_property
    def schema(self) -> Schema:
        answer = {**object_schema(alt=_PROSE, **self.elements), "x-short": next(iter(self.elements))}
        common = {"kind": _PROSE, "alt": {**_PROSE, "minLength": 1}, "id": _PROSE, "caption": _PROSE}
        keys = {**common, "size": {"enum": list(WIDTHS)}, "answer": answer, **self.settings, **self.elements}
        return object_schema("alt", *self.required, **keys)


def on_canvas(draw: Callable[[Canvas], None], size: str, large_without: Sequence[str] = ()) -> Writer:
    """Returns a kind's `write`. A figure has that size by default, but is large if learners must draw its data."""

    def write(figure: Data, answers: bool) -> Written:
        is_blank = large_without and not any(map(figure.get, large_without))
        canvas = Canvas(figure, WIDTHS[figure.get("size", "large" if is_blank else size)])
        draw(canvas)
        return canvas.written(answers)

    return write
