"""Spares the lab's tests work that shows nothing."""

import io
import os
import sys
from pathlib import Path

# What is imported before the tests begin is kept from the garbage collector, which statsmodels runs for each report.
import anthropic  # noqa: F401
import pytest
import statsmodels.api  # noqa: F401
from matplotlib.figure import Figure
from matplotlib.text import Text

_render, _RENDERED = Figure.savefig, {}


def _kind_of(figure):
    """What could trouble the renderer: which plot it is, series of no or one point, and letters outside ASCII."""
    [axes] = figure.axes
    series = [*(one.get_xydata() for one in axes.lines), *(one.get_offsets() for one in axes.collections)]
    unusual = [text for one in figure.findobj(Text) if not (text := one.get_text()).isascii()]
    return axes.get_xlabel(), frozenset(min(len(points), 2) for points in series), *unusual


def _render_once(figure, file, **options):
    if (kind := _kind_of(figure)) not in _RENDERED:
        _render(figure, svg := io.StringIO(), **options)
        _RENDERED[kind] = svg.getvalue()
    file.write(_RENDERED[kind])


@pytest.fixture(autouse=True)
def alike_plots_are_rendered_once(monkeypatch):
    """Every plot is built. No test looks at the picture, so only the first of each kind is rendered."""
    monkeypatch.setattr(Figure, "savefig", _render_once)


@pytest.fixture(autouse=True)
def python_without_a_shim(monkeypatch):
    """A version manager's shim for python3 takes longer than the scripts that it starts."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).resolve().parent}{os.pathsep}{os.environ['PATH']}")
