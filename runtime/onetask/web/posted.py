"""Reads the fields that several of the page's forms have: a name, a spending limit, and uploaded files."""

from contextlib import suppress
from dataclasses import replace

import regex
from flask import request

from onetask.api import Snapshot
from onetask.errors import BadInput
from onetask.project import limits
from onetask.project.content import Content
from onetask.project.files import storable
from onetask.store import intake
from onetask.web import form_text
from onetask.web.language import _


def typed_name() -> str:
    """Return the short name that was typed, as a workspace's name."""
    if name := regex.sub(r"[^\w-]+", "-", form_text("name").strip().lower())[:60].strip("-"):
        return name
    raise BadInput(_("Give it a short name, with a letter or a digit in it."))


def typed_budget() -> float | None:
    """Return the spending limit that was typed, or None if its field is empty."""
    text = form_text("budget").strip().strip("$ ")
    if not text:
        return None
    with suppress(ValueError):
        if regex.fullmatch(r"\d{1,9}([.,]\d{1,2}|\.\d+)?|\.\d+", text):
            return float(text.replace(",", "."))
    raise BadInput(_("The spending limit must be a number of dollars, such as 2.50, or be left empty."))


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
            names = {"file": name, "limit": limits.FILE_BYTES // 10**6}
            raise BadInput(_("%(file)s is larger than the limit of %(limit)s MB. Split it, or cut it down.", **names))
    return files
