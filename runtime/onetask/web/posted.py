"""Reads the fields that several of the page's forms have: a spending limit, and uploaded files."""

from contextlib import suppress
from dataclasses import replace

import regex
from flask import request

from onetask.api import Snapshot
from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.content import Content
from onetask.project.files import storable
from onetask.store import intake
from onetask.web import form_text


def typed_budget() -> float | None:
    """Return the spending limit that was typed, or None if its field is empty."""
    text = form_text("budget").strip().strip("$ ")
    if not text:
        return None
    with suppress(ValueError):
        if regex.fullmatch(r"\d{1,9}([.,]\d{1,2}|\.\d+)?|\.\d+", text):
            return float(text.replace(",", "."))
    raise BadInput("The spending limit must be a number of dollars, such as 2.50, or be left empty.")


def forget_emptied_budget(snapshot: Snapshot) -> None:
    """Let the default limit hold again, if the form has a field for the spending limit and that was emptied."""
    if "budget" in request.form and typed_budget() is None:
        snapshot.record.remember(replace(snapshot.settings, budget=None))


def uploaded_sources() -> list[Content]:
    return [intake.source(name, raw) for name, raw in uploads("sources")]


def uploads(field: str) -> list[tuple[str, bytes]]:
    """Return the name and the bytes of each file that was chosen in a field."""
    files = [(storable(file.filename), file.read()) for file in request.files.getlist(field) if file.filename]
    for name, raw in files:
        if len(raw) > limits.FILE_BYTES:
            message = f"is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
            raise BadInput(Problem(name, None, message, "Split it, or cut it down."))
    return files
