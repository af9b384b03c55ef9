"""Words a form's choices, and what the checks find in it, for a reader who sees only its labels."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from onetask.errors import BadInput, Problem
from onetask.project.content import Content
from onetask.typeset import maths
from onetask.views.reader import Reader
from onetask.web.forms import Field, Form, in_plain_words
from onetask.web.language import N_, _
from onetask.workflow.expand import Unit

_EMPTY = r'has 0 characters.*|(must be .*, not|cannot be|is) (""|null)(,.*)?|is missing|is empty|has 0 items.*'
# What a check says after the name of a field, and what the form says in its place.
_SENTENCES = {
    _EMPTY: N_("%(place)s is empty."),
    r"has \d+ characters, and needs at least .*": N_("%(place)s is too short."),
    r"has (?P<size>\d+) characters, and may have at most (?P<most>\d+)": N_(
        "%(place)s is too long. It has %(size)s characters, and may have %(most)s."
    ),
    r"has \d+ items, and needs at least (?P<least>\d+)": N_("%(place)s: there must be at least %(least)s."),
    r"has \d+ items, and may have at most (?P<most>\d+)": N_("%(place)s: there may be at most %(most)s."),
    r"is (?P<typed>.*), and must match .*": N_("%(place)s is %(typed)s, which is not in the right form."),
    r"is not a known key": N_("%(place)s does not belong in this file. Empty it, and it is left out."),
    r"cannot be .*|is '.*', which is not among .*": N_("%(place)s: what is chosen is no longer there. Choose again."),
    r"must be a whole number, not (?P<typed>.*)": N_("%(place)s must be a whole number, not %(typed)s."),
    r"is \S+, and must be at least (?P<least>\S+)": N_("%(place)s must be at least %(least)s."),
    r"is \S+, and must be at most (?P<most>\S+)": N_("%(place)s may be at most %(most)s."),
    r"adds up to (?P<sum>\S+), and must be exactly (?P<wanted>[^\s,]+).*": N_(
        "The numbers under “%(label)s” add up to %(sum)s, and must add up to %(wanted)s."
    ),
    r"leaves out '(?P<choice>.*)'( of .*)?": N_("Nothing under “%(list)s” covers this yet: %(choice)s"),
    r"holds '(?P<typed>.*)', which is forbidden": N_("%(place)s still holds “%(typed)s”. Replace that."),
    r"has no section '(?P<heading>.*)'": N_("%(place)s has no section '%(heading)s'. Add a heading with those words."),
    r"(?P<typed>\$.*\$) will not render: (?P<why>.*)": N_("%(place)s: the formula %(typed)s cannot be shown: %(why)s."),
    r"a figure does not draw: (?P<why>.*)": N_("%(place)s: a figure cannot be drawn: %(why)s."),
}
_ORIGIN = re.compile(r"(\S+) has (\S+): (\S+)(?: for (\S+))?")  # As `workflow/origins.py` words it.
_ABOUT_A_SUBJECT = re.compile(r"(has|is|holds|cites|links|lacks|lists|leaves|must|cannot|does|adds) ")
_HINT_FOR_A_MODEL = re.compile(r"YAML|JSON|LaTeX|quotes|frontmatter|\bCopy\b|\bmodule|workspace|^(Add|Make) it\b[^,]*$")


class Fault(NamedTuple):
    """Something that a check found, with the field to go to."""

    field: Field | None
    sentence: str
    hint: str = ""


class Words:
    """The words for one form."""

    def __init__(self, form: Form, reader: Reader, unit: Unit | None) -> None:
        self._form, self._reader, self._unit = form, reader, unit

    def choices(self, chooser: Field) -> dict[str, str]:
        """Return the words for each choice, by its text. An id that stands for nothing is left out, unless chosen."""
        if not any(text in self._named for text in chooser.choices):
            return {text: self.choice(text) for text in chooser.choices}
        chosen = list(map(str, chooser.value or ())) if chooser.kind == "choices" else [chooser.text]
        gone = {text: _("One that has been removed") if text else self.choice("") for text in chosen}
        named = {text: words for text, words in self._named.items() if text in chooser.choices}
        return named | {text: words for text, words in gone.items() if text not in named}

    def choice(self, text: str) -> str:
        if text in self._named:
            return self._named[text]
        plain = in_plain_words(text) if re.fullmatch(r"[a-z]+([-_][a-z]+)*", text) else self._reader.plainly(text)
        return str(self._reader.settings.get("fields", {}).get(text) or plain or _("Not chosen"))

    def value(self, value: Any) -> str:
        """Return some data as lines of text."""
        if isinstance(value, dict):
            return "\n".join(self.value(inner) for key, inner in value.items() if key != "id")
        if isinstance(value, list):
            return "\n".join(f"{number}. {self.value(one)}" for number, one in enumerate(value, 1))
        if isinstance(value, bool):
            return _("Yes") if value else _("No")
        return "" if value is None else self._named.get(str(value), str(value))

    def faults(self, draft: Content, problems: list[Problem]) -> list[Fault]:
        """Word the problems. A field gets the first that is about it by name, and a blank member gets one in all."""
        faults, named = [], set[str]()
        for problem in problems:
            if problem.file != draft.path:  # Its line is not one of the draft's.
                faults.append(self._fault(None, problem.message, problem, False))
                continue
            field, rest = self._by_name(draft, problem)
            if field is None:
                faults.append(self._fault(self._at_line(draft, problem.line), problem.message, problem, False))
            elif blank := _blank_member_around(field):
                sentence = _("%(place)s is still empty. Fill it in, or remove it.", place=blank.place)
                faults.append(Fault(next((one for one in blank.leaves() if one.kind != "id"), blank), sentence))
            elif rest.startswith(("leaves out", "adds up")):
                faults.append(self._fault(field, rest, problem, True))
            elif not any(one.name in named for one in field.walk()):
                named.add(field.name)
                faults.append(self._fault(field, rest, problem, True))
        return list({fault.sentence: fault for fault in faults}.values())

    def must_follow(self, stored: Content, problems: list[Problem]) -> list[Fault]:
        """Word the problems that a draft of another file would cause in this one, for the page of that draft."""
        title = self._reader.title(stored.path)
        hint = _("You can save. The next run revises it, unless you edited or approved it: then change it yourself.")
        return [
            Fault(None, _("“%(file)s” will have to follow. %(fault)s", file=title, fault=one.sentence), hint)
            for one in self.faults(stored, problems)
        ]

    def _fault(self, field: Field | None, message: str, problem: Problem, is_named: bool) -> Fault:
        message, _since, origins = message.partition(", since ")
        if causes := _ORIGIN.findall(origins):
            return self._fault(field, message, problem, is_named)._replace(hint=" ".join(map(self._origin, causes)))
        message += _since + origins
        place = (field and field.place) or _("This file")
        if field and field.label and _outermost(field) is field:
            place = _("“%(label)s”", label=place)
        if field and field.kind == "id" and field.parent:
            sentence = _(
                "%(place)s cannot be told from the others. Save, and if this stays, remove it.",
                place=field.parent.place,
            )
            return Fault(field.parent, sentence)
        if field and field.kind == "pick" and re.fullmatch(f"{_EMPTY}|.*not among .*", message):
            return Fault(field, _("%(place)s is not marked.", place=place))
        hint = "" if _HINT_FOR_A_MODEL.search(problem.hint) else self._reader.plainly(problem.hint)
        if field and "pattern" in field.schema:
            hint = str(field.schema.get("description", "")).rpartition(". ")[2]
        for pattern, sentence in _SENTENCES.items():
            if found := re.fullmatch(pattern, message, re.S):
                values = found.groupdict() | {"place": place, "label": field.label if field else place}
                values |= {
                    "list": _outermost(field).label if field else place,
                    "choice": self.choice(values.get("choice", "")),
                }
                return Fault(field, _(sentence, **values), hint if "why" in values or "match" in pattern else "")
        message = self._reader.plainly(message).rstrip(".")
        if is_named or _ABOUT_A_SUBJECT.match(message):
            return Fault(field, f"{place} {message}.", hint)
        return Fault(field, f"{place}: {message}.", hint)

    def _origin(self, origin: tuple[str, ...]) -> str:
        """Say which other file sets a number that a check holds this one to."""
        path, key, number, item = origin
        values = {"file": self._reader.title(path), "number": number, "label": self.choice(key).lower()}
        if item:
            part = self._reader.plainly(item)
            return _("That is because “%(file)s” gives %(part)s %(number)s %(label)s.", part=part, **values)
        return _("That is because “%(file)s” asks for %(number)s %(label)s.", **values)

    def _by_name(self, draft: Content, problem: Problem) -> tuple[Field | None, str]:
        """Return the field that a message begins by naming, and the rest of the message."""
        message, fields = problem.message, list(self._form.root.walk())
        if numbered := re.match(r"\w+ \d+: ", message):  # Such as "question 3: answer is missing".
            near = self._at_line(draft, problem.line)
            member = self._form.find(near.where[:2]) if near else self._form.root
            key, rest = message[numbered.end() :].partition(" ")[::2]
            field = self._form.find((*member.where, key))
            return (field, rest) if field is not member else (None, message)
        for with_indexes in (True, False):
            paths = [(_path_of(one, with_indexes), one) for one in fields]
            if path := max((path for path, one in paths if message.startswith(f"{path} ")), key=len, default=""):
                alike = [one for each, one in paths if each == path]
                near = self._at_line(draft, problem.line, alike) if len(alike) > 1 else None
                field, rest = near or alike[0], message.removeprefix(f"{path} ")
                if rest.startswith("leaves out"):
                    return _outermost(field), rest
                if lacking := re.fullmatch("lacks '(.*)'", rest):
                    return self._form.find((*field.where, lacking[1])), "is missing"
                return field, rest
        if uncovered := re.match(r"(\w+)\.[\w.]+ (leaves out .*)", message):  # No member has that field.
            return self._form.find((uncovered[1],)), uncovered[2]
        return None, message

    def _at_line(self, draft: Content, line: int | None, among: list[Field] | None = None) -> Field | None:
        """Return the field whose value is on this line of the draft. What has no line is about the file's text."""
        root = self._form.root
        if line is None or root.kind == "text":
            return None if among else next((one for one in (root, *root.members[:1]) if one.markup == "document"), None)
        given = (one for one in among or root.leaves() if one.value is not None)
        starts = [(draft.line(one.where) or 0, one) for one in given]
        above = [(start, one) for start, one in starts if 0 < start <= line]
        return max(above, key=lambda pair: pair[0])[1] if above else None

    @cached_property
    def _named(self) -> dict[str, str]:
        """What each id stands for. Those of the file itself are numbered as the form now has them."""
        own = {one.id: one for one in self._form.root.walk() if one.id}
        own_lists = {member.noun for name, member in self._reader.members.items() if name in own}
        named = {name: _with_words(member.label, member.value) for name, member in own.items()}
        for name, member in self._reader.members.items():
            if member.noun not in own_lists:
                named.setdefault(name, _with_words(str(self._reader.name_of(name)), member.data))
        for shown in self._unit.reads if self._unit and not self._reader.members else ():
            with suppress(BadInput):
                data = shown.content.data if shown.content.text else None
                for members in (
                    (one for one in data.values() if isinstance(one, list)) if isinstance(data, dict) else ()
                ):
                    for number, one in enumerate(members, 1):
                        if isinstance(one, dict) and "id" in one:
                            named.setdefault(str(one["id"]), _with_words(str(number), one))
        return named


def _with_words(name: str, data: Any) -> str:
    words = maths.as_text(str(data.get("statement") or data.get("title") or ""))
    return name[:1].upper() + name[1:] + (f": {words}" if words else "")


def _path_of(field: Field, with_indexes: bool) -> str:
    """Return a field's name as a check gives it, such as `questions[7].options[2]` or `questions.options`."""
    steps = (f".{step}" if isinstance(step, str) else f"[{step + 1}]" * with_indexes for step in field.where)
    return "".join(steps).lstrip(".") or "it"


def _outermost(field: Field) -> Field:
    return _outermost(field.parent) if field.parent and field.parent.parent else field


def _blank_member_around(field: Field) -> Field | None:
    """Return the outermost group around a field that is a member of a list, and in which nothing is typed."""
    if field.parent is None:
        return None
    is_blank_member = field.kind == "group" and field.parent.kind == "list" and field.is_blank
    return _blank_member_around(field.parent) or (field if is_blank_member else None)
