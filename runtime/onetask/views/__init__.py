"""A workspace's files as a person reads them. How each looks is data, under `prompts/views/`."""

from pathlib import Path

from onetask.views.reader import Reader

STYLE = Path(__file__).with_name("document.css")

__all__ = ["STYLE", "Reader"]
