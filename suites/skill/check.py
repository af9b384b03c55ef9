"""Tries solution.py on the hidden examples of the function that brief.md begins with."""

import importlib
import json
import sys
from pathlib import Path


def outcome(name: str, arguments: list[object]) -> object:
    try:
        return getattr(importlib.import_module("solution"), name)(*arguments)
    except ValueError:
        return "ValueError"


name = Path("brief.md").read_text(encoding="utf-8").partition("(")[0]
for *arguments, right in json.loads(Path("examples.json").read_text(encoding="utf-8"))[name]:
    if (given := outcome(name, arguments)) != right:
        sys.exit(f"For {arguments!r} it gave {given!r}, and not {right!r}.\n{name} is wrong on a hidden example.")
