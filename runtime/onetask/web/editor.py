"""One file as it is being edited: its form, what that would save, and its merge with what was saved meanwhile."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, NamedTuple

from flask import abort, request

from onetask.errors import BadInput, Problem
from onetask.project.content import DATA_ENDINGS, Content, serialize
from onetask.project.files import digest, storable, unix_newlines
from onetask.project.misreadings import data_for_editing
from onetask.project.splice import with_comments_of, with_data
from onetask.schema import COUNT, find_violations
from onetask.store.record import saved_versions
from onetask.tools.files import with_text
from onetask.views.lists import unused_id
from onetask.web import form_text
from onetask.web.checking import problems_in
from onetask.web.form_words import Fault, Words
from onetask.web.forms import Field, Form, Removal
from onetask.web.language import _
from onetask.web.merging import ABSENT, Overlap, merge
from onetask.web.presenter import Presenter


class Choice(NamedTuple):
    """An overlap, as it is put to the person."""

    name: str
    place: str
    theirs: str
    mine: str
    may_keep_both: bool
    chosen: str  # "mine", "theirs", "both", or nothing yet.


class Editor:
    """The page carries the text that the file had when it was opened, so any later version can be merged with it."""

    def __init__(self, workspace: Presenter, path: str, is_posted: bool = False) -> None:
        content, writer = workspace.file(path), workspace.status.writer_of(path)
        if content is None or content.text is None:
            raise BadInput(_("This file is missing or is not text, so it cannot be edited here."))
        self._workspace, self._unit = workspace, writer.unit if writer else None
        self.content, self._opened = content, content.text
        self._schema = (self._unit and self._unit.schema) or self._schema_by_use()
        self.choices: list[Choice] = []
        self.changed_field: str | None = None
        if is_posted:
            self._read_posted()
        else:
            self.form = self._form_for(self._data_of(content.text))

    @property
    def words(self) -> Words:
        return Words(self.form, self._workspace.reader, self._unit)

    @property
    def carried(self) -> str:
        """What the page sends back with the typing."""
        removed = [asdict(one) for one in self.form.removed]
        return json.dumps({"opened": self._opened, "data": self.form.data, "removed": removed})

    @property
    def is_behind(self) -> bool:
        return self._opened != self.content.text

    @property
    def is_changed(self) -> bool:
        """The form holds something that the file does not."""
        return request.method != "GET" and (self.draft != self.content or self.form.data != self.form.data_to_save)

    @property
    def draft(self) -> Content:
        """The file that saving would write. What was not changed keeps its bytes, and no YAML comment is lost."""
        now, data = self.content, self.form.data_to_save
        if isinstance(data, str):
            text = now.text if data.rstrip() == (now.text or "").rstrip() else data.rstrip("\n") + "\n"
        else:
            with suppress(BadInput):
                if data == now.data:
                    return now
            text = with_comments_of(now, with_data(now, data))  # A member that has moved is written anew.
        return now if text == now.text else Content(now.path, with_text(now.raw, storable(text or "")))

    def problems(self) -> list[Problem]:
        """Check the draft. A mistyped setting is named as such, and not by what it would break."""
        draft, is_settings = self.draft, self._schema and not self._unit and isinstance(self.form.data, dict)
        mistyped = find_violations(self.form.data, self._schema) if is_settings and self._schema else []
        return [Problem(draft.path, None, one.message) for one in mistyped] or problems_in(self._workspace, draft)

    def must_follow(self, problem: Problem) -> bool:
        """Return whether a problem is in a file that another step writes, and so is not to be mended here."""
        writer = self._workspace.status.writer_of(problem.file)
        is_elsewhere = writer is not None and writer.unit is not self._unit
        return is_elsewhere and bool((other := self._workspace.snapshot.files.get(problem.file)) and other.text)

    def faults(self) -> list[Fault]:
        """Word the draft's problems, and then those that it would cause in other files, each in its own labels."""
        problems = self.problems()
        faults = self.words.faults(self.draft, [one for one in problems if not self.must_follow(one)])
        for path in dict.fromkeys(one.file for one in problems if self.must_follow(one)):
            other = Editor(self._workspace, path)
            faults += other.words.must_follow(other.content, [one for one in problems if one.file == path])
        return faults

    def has_own_pages(self, among: Field) -> bool:
        """Return whether a list's members have files of their own, and so are added, moved and removed elsewhere."""
        reader = self._workspace.reader
        members = [reader.members.get(one.id) for one in among.members]
        lists = reader.settings.get("lists", {})
        return bool(members) and all(
            one and one.path == self.content.path and "opens_with" in lists[one.noun] for one in members
        )

    def catch_up(self) -> None:
        """Merge in what was saved since the page was opened, unless `choices` has one that is still to be made."""
        texts, mine = (self._opened, self.content.text or ""), self.form.data
        base, theirs = map(self._data_of, texts)
        if isinstance(mine, str) or not (type(base) is type(theirs) is type(mine)):
            base, theirs = map(unix_newlines, texts)
            mine = mine if isinstance(mine, str) else serialize(self.content.path, self.form.data_to_save)
            base, theirs, mine = (one.rstrip() + "\n" for one in (base, theirs, mine))
        else:
            old, their, my = map(self._members_by_id, (base, theirs, mine))
            self.form.mend_ids([name for name in my.keys() & their.keys() - old.keys() if my[name] != their[name]])
            mine = self.form.data
        picks = {pick for one in (base, theirs, mine) for pick in self._form_for(one).picks}
        merged = merge(base, theirs, mine, self._choose, sorted(picks))
        if all(one.chosen for one in self.choices):
            self.form, self._opened, self.choices = self._form_for(merged), texts[1], []

    def _choose(self, overlap: Overlap) -> Any:
        # A choice holds only for the version of theirs that was shown.
        name = f"keep-{digest(repr((overlap.where, overlap.line, overlap.base, overlap.theirs)))[:12]}"
        versions = {"mine": overlap.mine, "theirs": overlap.theirs}
        field = self.form.find(overlap.where)
        if field.kind == "text" and isinstance(overlap.mine, str) and isinstance(overlap.theirs, str):
            versions["both"] = f"{overlap.theirs}\n\n{overlap.mine}"
        chosen = form_text(name) if form_text(name) in versions else ""
        theirs, mine = ("" if one is ABSENT else self.words.value(one) for one in (overlap.theirs, overlap.mine))
        self.choices.append(Choice(name, field.place or _("Text"), theirs, mine, "both" in versions, chosen))
        return versions[chosen or "mine"]

    def _members_by_id(self, data: Any) -> dict[str, Any]:
        return {one.id: one.value for one in self._form_for(data).root.walk() if one.id}

    def _read_posted(self) -> None:
        """A page stays a form, or stays a text, whatever has become of the file since it was opened."""
        try:
            carried = json.loads(form_text("base"))
            self._opened, self.form = str(carried["opened"]), self._form_for(carried["data"])
            self.form.removed = [Removal(**one) for one in carried["removed"]]
        except (ValueError, RecursionError, LookupError, TypeError):
            abort(400)
        self.changed_field = self.form.apply(request.form)

    def _data_of(self, text: str) -> Any:
        """Return the data for a form, or else the text itself."""
        path = self.content.path
        if path.endswith(DATA_ENDINGS) and (self._schema or not path.endswith(".md")):
            with suppress(BadInput):
                data = data_for_editing(Content(path, storable(text).encode()), self._schema)
                return data if isinstance(data, dict | list) else text
        return text

    def _form_for(self, data: Any) -> Form:
        schema = self._schema
        if isinstance(data, str):
            schema = {"type": "string", "description": "markdown" if self.content.path.endswith(".md") else ""}
        labels = self._workspace.reader.settings.get("fields", {})
        return Form(data, schema, self._unit.checks if self._unit else (), labels, self._new_id)

    def _schema_by_use(self) -> dict[str, Any] | None:
        """Give a markdown file that no step writes, such as a brief, a field for each setting that is read from it."""
        workspace, path = self._workspace, self.content.path
        if self._unit or not path.endswith(".md"):
            return None
        uses = repr([workspace.reader.settings, *(one.placed.value for one in workspace.snapshot.workflow.entries)])
        reference = re.compile(rf"(?<![\w/]){re.escape(path)}#(\w+)")
        lists = workspace.reader.settings.get("lists", {}).values()
        totals = reference.findall(repr([(one.get("counted_in"), one.get("adds_to")) for one in lists]))
        keys = reference.findall(uses)
        properties = {key: COUNT if key in totals else {} for key in keys} | {"body": {"type": "string"}}
        return {"type": "object", "properties": properties} if keys else None

    def _new_id(self, candidates: Sequence[str], taken: Collection[str]) -> str | None:
        """Return an id that no version of the file has had."""
        snapshot = self._workspace.snapshot
        copies = saved_versions(snapshot.workspace.project, snapshot.workspace.file_name(self.content.path)).values()
        texts = [self._opened, self.content.text, *(Content("", one.read_bytes()).text for one in copies)]
        return unused_id(snapshot, candidates, {*taken, *re.findall(r"[\w-]+", " ".join(filter(None, texts)))})
