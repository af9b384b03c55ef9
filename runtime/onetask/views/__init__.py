"""A workspace's files as a person reads them. How each looks is data, under `prompts/views/`."""

from pathlib import Path

STYLE = Path(__file__).with_name("document.css")
