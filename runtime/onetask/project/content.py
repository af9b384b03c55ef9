"""A file's content as text or data, and selectors such as `outline.yaml#chapters[c1].title` into that data."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import unified_diff
from functools import cached_property
from typing import Any, Self

from onetask.errors import BadInput, Problem, suggest
from onetask.project import SOURCES, limits
from onetask.project.documents import read_document, svg_in_words
from onetask.project.files import decode, digest, digest_bytes, document_kind, image_type
from onetask.project.source import KeyPath, Source, dump_yaml, stable_yaml, with_frontmatter

DATA_ENDINGS = (".yaml", ".yml", ".json", ".md")
_OPENS_WITH_A_RULE = re.compile(r"\s*-{3,}\s*\n(?=\w)(?![^\n]*:)")  # a horizontal rule, and no frontmatter
_SELECTOR_STEP = re.compile(r"\[([^\]]*)\]|([^.\[\]]+)")


@dataclass(frozen=True)
class Content:
    """A file's bytes, which are read as text, data or a document when that is first asked for."""

    path: str
    raw: bytes
    _parts: dict[str, str] = field(default_factory=dict, init=False, repr=False, compare=False)  # by selector

    @cached_property
    def text(self) -> str | None:
        """Its text, or None if it is not a text file."""
        return decode(self.raw)

    @property
    def is_image(self) -> bool:
        return image_type(self.raw) is not None

    @cached_property
    def is_document(self) -> bool:
        return document_kind(self.raw) is not None

    @cached_property
    def scanned_pages(self) -> list[int]:
        """The numbers of the pages that can be read only by eye, if it is a PDF."""
        return read_document(self.raw).scanned_pages if document_kind(self.raw) == "pdf" else []

    @property
    def is_scan(self) -> bool:
        """True if it can be transcribed: it is a picture, or a PDF with scanned pages that are not too many."""
        return self.is_image or 0 < len(self.scanned_pages) <= limits.SCANNED_PAGES

    def words(self) -> str | None:
        """Returns its text, or what a document such as a PDF says. Raises for a document that cannot be read."""
        if not self.is_document:
            return self.text
        if (reading := read_document(self.raw)).error:
            raise BadInput(reading.problem(self.path))
        return reading.text

    @cached_property
    def shown_text(self) -> str:
        """What a model is shown of it. This is empty if it has no readable words."""
        is_given_drawing = self.path.startswith(SOURCES) and self.path.lower().endswith(".svg")
        if is_given_drawing and self.text and len(self.text) > limits.SVG_CHARACTERS:
            return svg_in_words(self.text)
        with suppress(BadInput):
            return self.words() or ""
        return ""

    @property
    def is_unreadable(self) -> bool:
        """True if it has no words and is not an image, so that no model can be shown it."""
        return (self.text is None or self.is_document) and not self.is_image and not self.shown_text

    @cached_property
    def digest(self) -> str:
        return digest_bytes(self.raw)

    @cached_property
    def shown_digest(self) -> str:
        """The digest that is recorded for work made from this file.

        For a document it is the digest of the bytes, so that a better reader does not put finished work out of date. It
        differs only where a plain extraction misreads the document, since work made from that should be redone.
        """
        if not self.is_document:
            return self.digest
        reading = read_document(self.raw)
        if reading.is_temporary:  # finished work must not be made again without it
            raise BadInput(reading.problem(self.path))
        return digest([self.digest, "corrected"]) if reading.is_corrected else self.digest

    @cached_property
    def data(self) -> Any:
        """Its data, parsed according to its suffix. For markdown, that is the frontmatter with the text as `body`."""
        source = Source(self.path, self.text or "")
        if self.path.endswith((".yaml", ".yml", ".json")):
            return source.load(is_work=True)
        if _OPENS_WITH_A_RULE.match(source.text):
            return {"body": source.text.strip()}
        header, body = source.split()
        fields = (header.load(is_work=True) if header else None) or {}
        if not isinstance(fields, dict):
            raise BadInput(Problem(self.path, 1, "its frontmatter is not a set of keys", "Write lines of key: value."))
        return {**fields, "body": body.text.strip()} if body.text.strip() else fields

    @cached_property
    def body(self) -> Source:
        """Its prose: markdown without the frontmatter, or the whole of any other text."""
        source = Source(self.path, self.text or "")
        try:
            return source.split()[1] if self.path.endswith(".md") else source
        except BadInput:
            return source

    def part(self, selector: str) -> str:
        """Returns what a selector picks, as text. The result is cached, since many units may ask for the same part."""
        if selector not in self._parts:
            values = [one.value for one in select(Selection(self.data), selector)]
            picked = values[0] if len(values) == 1 else values
            self._parts[selector] = picked if isinstance(picked, str) else stable_yaml(picked)
        return self._parts[selector]

    def line(self, where: KeyPath) -> int | None:
        """Returns the line of a value in its data, or None if that cannot be told."""
        if self.path.endswith(".json"):
            return None
        source = Source(self.path, self.text or "")
        if not self.path.endswith(".md"):
            return source.line(where)
        if _OPENS_WITH_A_RULE.match(source.text):
            return 1
        header, body = source.split()
        return header.line(where) if header and tuple(where[:1]) != ("body",) else body.first_line


def transcript_path(scan: str) -> str:
    """Returns the path of the file that holds the words of the scan at this path."""
    return f"{scan}.md"


def serialize(path: str, data: Any) -> str:
    """Returns the text of a file that holds this data. It is the reverse of `Content.data`."""
    if path.endswith(".json"):
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    if not path.endswith(".md"):
        return dump_yaml(data)
    header, body = {key: value for key, value in data.items() if key != "body"}, str(data.get("body", ""))
    return with_frontmatter(header, body) if header or body.lstrip().startswith("---") else body.strip() + "\n"


def without_fence(path: str, reply: str) -> str:
    """Removes the code fence that models put around a whole file. In markdown, only a `markdown` fence counts."""
    fenced = re.fullmatch(r"\s*(`{3,})(\w*)[ \t]*\n(.*)\n\1\s*", reply, re.S)
    if not fenced or (path.endswith(".md") and fenced[2] not in ("markdown", "md")):
        return reply.strip("\n") + "\n"
    first_inner = re.search(rf"(?m)^{fenced[1]}(\w*)", fenced[3])
    is_several_blocks = first_inner and not first_inner[1]  # The opening fence is closed before the end.
    return (reply if is_several_blocks else fenced[3]).strip("\n") + "\n"


def diff(old: str, new: str, context: int = 1) -> str:
    """Returns a unified diff of two texts, without the lines that name the files."""
    rows = unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=context)
    return "\n".join(list(rows)[2:])


class NoSuchField(LookupError):
    """A selector names a field or an id that the data does not have."""

    def __init__(self, what: str, name: str, known: list[str]) -> None:
        super().__init__(f"has no {what} '{name}'")
        self.hint = suggest(name, known)


@dataclass(frozen=True)
class Selection:
    """A value that a selector picked, and the keys and indexes that lead to it."""

    value: Any
    where: tuple[str | int, ...] = ()

    def members(self) -> list[Self]:
        """Returns the members of a list. Any other value is its own only member."""
        if not isinstance(self.value, list):
            return [self]
        return [type(self)(value, (*self.where, index)) for index, value in enumerate(self.value)]


def select(start: Selection, selector: str, strict: bool = True) -> list[Selection]:
    """Returns what a selector picks. `a.b` goes through maps and across lists, and `a[x]` is the member with id x.

    A field that none of the values has raises NoSuchField if `strict`, and otherwise selects nothing.
    """
    found = [start]
    for wanted_id, name in _SELECTOR_STEP.findall(selector):
        members = flatten(found)
        maps = [member for member in members if isinstance(member.value, dict)]
        if name:
            found = [Selection(one.value[name], (*one.where, name)) for one in maps if name in one.value]
        else:
            found = [one for one in maps if str(one.value.get("id")) == wanted_id]
        if strict and members and not found:
            known = [key for one in maps for key in (one.value if name else [str(one.value.get("id"))])]
            raise NoSuchField("field" if name else "member", name or wanted_id, list(dict.fromkeys(known)))
    return found


def flatten(found: list[Selection]) -> list[Selection]:
    """Returns the selections with each list replaced by its members."""
    return [member for one in found for member in one.members()]
