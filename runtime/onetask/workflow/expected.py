"""Works out a workflow's `expect` key: how many items each list will have, before that list is written."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import regex

from onetask.errors import BadInput, Problem, suggest
from onetask.library import templates
from onetask.project import BRIEF
from onetask.project.content import Selection, flatten, select
from onetask.project.paths import normalize_path
from onetask.store.files import Files
from onetask.workflow.spec import Located, Workflow

_MOST_ITEMS = 100_000
_SEARCHED_CHARACTERS, _SEARCH_SECONDS = 20_000, 1
_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: number for number, word in enumerate(f"{_ONES} {_TEENS}".split(), 1)}
_VALUES |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_IN_WORDS = f"(?:{_TENS.replace(' ', '|')})[ -](?:{_ONES.replace(' ', '|')})|{'|'.join(_VALUES)}"
_NUMBER = rf"(?<![\w-]|\d[.,])(?P<number>(?>\d{{1,6}}(?!\d)|(?:{_IN_WORDS})\b))"


def expected_items(workflow: Workflow, options: Mapping[str, Any], files: Files | None) -> dict[str, tuple[int, int]]:
    """Return the fewest and the most items of each list, by its `each`. Raises BadInput if a template fails."""
    if (expect := workflow.expect) is None:
        return {}
    variables, found = _variables(workflow, expect, options, files), {}
    for each in expect.value["lists"]:
        low, high = (_count(expect.at("lists", each, end), variables) for end in ("low", "high"))
        found[each] = (low, max(low, high))
    return found


def expected_conditions(workflow: Workflow, options: Mapping[str, Any], files: Files | None) -> dict[str, bool]:
    """Return whether each entry that `expect` names under `when` is likely to be part of the work."""
    if (expect := workflow.expect) is None:
        return {}
    variables = _variables(workflow, expect, options, files)
    return {name: bool(_filled(expect.at("when", name), variables)) for name in expect.value.get("when", ())}


def _variables(workflow: Workflow, expect: Located, options: Mapping[str, Any], files: Files | None) -> dict[str, Any]:
    variables = {**workflow.options, **options, **_Lookup(files).functions}
    for name in expect.value.get("let", ()):
        variables[name] = _filled(expect.at("let", name), variables)
    return variables


def mistakes_in_expect(workflow: Workflow, options: Mapping[str, Any]) -> Iterator[Problem | str]:
    """Yield what is wrong with the key, whatever the brief. Its templates are tried with no files at all."""
    if (expect := workflow.expect) is None:
        return
    entries = [*workflow.entries, *(entry for entry, _ in workflow.left_out)]
    lists = list(dict.fromkeys(entry.get("each") for entry in entries if entry.get("each")))
    for each in (each for each in expect.value["lists"] if each not in lists):
        yield expect.problem(f"no step or gate has 'each: {each}'", suggest(each, lists), ["lists", each])
    known = [entry.name for entry in entries]
    for name in (name for name in expect.value.get("when", ()) if name not in known):
        yield expect.problem(f"there is no step or gate '{name}'", suggest(name, known), ["when", name])
    names = [*workflow.options, *_Lookup(None).functions, *expect.value.get("let", ())]
    for where in expect.templated:
        try:
            templates.validate(expect.at(*where).value, names)
        except templates.TemplateError as mistake:
            yield expect.problem(mistake.message, mistake.hint, where)
            return
    try:
        expected_items(workflow, options, None)
        expected_conditions(workflow, options, None)
    except BadInput as error:
        yield from error.causes


def _filled(placed: Located, variables: Mapping[str, Any]) -> Any:
    try:
        return templates.fill(placed.value, placed.templated, variables)
    except templates.TemplateError as mistake:
        raise BadInput(placed.problem(mistake.message, mistake.hint, mistake.where)) from mistake


def _count(placed: Located, variables: Mapping[str, Any]) -> int:
    number = _filled(placed, variables)
    if isinstance(number, bool) or not isinstance(number, int | float) or not number >= 0:
        raise BadInput(placed.problem("this must come out as a number of items", "Write a number, or one {{ }}."))
    return math.ceil(min(number, _MOST_ITEMS))


class _Lookup:
    """The functions of these templates. A file that is missing or broken has no values, and is no mistake."""

    def __init__(self, files: Files | None) -> None:
        self._files = files

    @property
    def functions(self) -> dict[str, Any]:
        return {"value": self._value, "values": self._values, "stated": self._stated, "says": self._says}

    def _values(self, reference: str, default: Any = ()) -> Any:
        path, _, selector = str(reference).partition("#")
        with suppress(BadInput):
            if self._files and (plain := normalize_path(path)) and (content := self._files.get(plain)):
                return [one.value for one in flatten(select(Selection(content.data), selector, False))] or default
        return default

    def _value(self, reference: str, default: Any = 0) -> Any:
        return self._values(reference, [default])[0]

    def _stated(self, phrase: str) -> int:
        """Return the largest number that the brief has in place of `#` in a regular expression, or 0."""
        if "#" not in phrase:
            raise ValueError("stated() needs a '#' where the number stands")
        found = self._search(phrase.replace("#", _NUMBER), phrase)
        return max((_read_number(one["number"] or "") for one in found), default=0)

    def _says(self, phrase: str) -> bool:
        """Return whether the brief has whole words that match a regular expression."""
        return bool(self._search(rf"\b(?:{phrase})\b", phrase))

    def _search(self, pattern: str, phrase: str) -> list[regex.Match[str]]:
        brief = self._files.get(BRIEF) if self._files else None
        text = " ".join(brief.shown_text[:_SEARCHED_CHARACTERS].split()) if brief else ""
        try:
            return list(regex.finditer(pattern, text, regex.IGNORECASE, timeout=_SEARCH_SECONDS))
        except (regex.error, TimeoutError) as error:
            raise ValueError(f"the brief cannot be searched for '{phrase}': {error}") from error


def _read_number(text: str) -> int:
    return int(text) if text.isdecimal() else sum(_VALUES.get(word, 0) for word in regex.split("[ -]", text.lower()))
