"""Works out what an OpenDocument file's styles and automatic numbering make of its text."""

from __future__ import annotations

from onetask.project.documents.numerals import numeral
from onetask.project.documents.package import Element, local_name, select, value

_NUMBER_STYLES = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


class Styles:
    def __init__(self, *parts: Element) -> None:
        def named(path: str) -> dict[str, Element]:
            return {value(one, "@style:name"): one for part in parts for one in select(part, path)}

        self._styles, self._fonts = named("*/style:style"), named("*/style:font-face")
        self.lists = named("*/text:list-style")
        self.outline = next(iter(named("*/text:outline-style").values()), None)

    def chain(self, element: Element) -> list[Element]:
        """Returns an element's style and those that it inherits from, the nearest first."""
        found: dict[str, Element] = {}
        name = value(element, "@text:style-name")
        while name in self._styles and name not in found:
            found[name] = self._styles[name]
            name = value(found[name], "@style:parent-style-name")
        return list(found.values())

    def format_of(self, element: Element) -> dict[str, str]:
        """Returns the text properties that an element's style sets, without their prefixes, and its `font`."""
        holders = [one for style in reversed(self.chain(element)) for one in select(style, "style:text-properties")]
        found = {key.rpartition("}")[2]: one for holder in (*holders, element) for key, one in holder.items()}
        if font := found.get("font-name") or found.get("font-family"):
            found["font"] = value(self._fonts.get(font), "@svg:font-family", font)
        return found


class Numbering:
    """Counts numbered paragraphs and headings, which must be given in the document's order."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._counts: dict[Element | str, dict[int, int]] = {}  # by list, by its id and by its style

    def next_label(self, paragraph: Element) -> str:
        """Returns what is shown before this paragraph, such as "Unit 3", if it is numbered."""
        lists = select(paragraph, "parent::text:list-item/ancestor::text:list")
        if lists and not select(
            paragraph, "preceding-sibling::*[1][not(self::text:number or self::text:soft-page-break)]"
        ):
            inherited = [value(one, "@style:list-style-name") for one in self._styles.chain(paragraph)]
            name = next(filter(None, [*(value(one, "@text:style-name") for one in reversed(lists)), *inherited]), "")
            style, counts, depth = self._styles.lists.get(name), self._counts_of(lists[0], name), len(lists)
        elif not lists and local_name(paragraph) == "h" and value(paragraph, "@text:is-list-header") != "true":
            style, counts = self._styles.outline, self._counts.setdefault("outline", {})
            depth = min(int(value(paragraph, "@text:outline-level", "1")), 10)
        else:
            return ""
        levels = {int(value(one, "@text:level", "0")): one for one in ([] if style is None else style)}
        for at in range(1, depth + 1):
            start = int(value(levels.get(at), "@text:start-value", "1"))
            counts[at] = counts[at] + (at == depth) if at in counts else start
        counts[depth] = int(value(paragraph, "(. | parent::text:list-item)/@text:start-value") or counts[depth])
        for at in [at for at in counts if at > depth]:
            del counts[at]
        return _label(levels, counts, depth)

    def _counts_of(self, outermost: Element, style: str) -> dict[int, int]:
        if outermost not in self._counts:
            goes_on = value(outermost, "@text:continue-numbering") == "true"
            earlier = value(outermost, "@text:continue-list") or (f"style {style}" if goes_on else "")
            counts = self._counts.get(earlier, {}) if earlier else {}
            self._counts |= dict.fromkeys((outermost, value(outermost, "@xml:id"), f"style {style}"), counts)
        return self._counts[outermost]


def _label(levels: dict[int, Element], counts: dict[int, int], depth: int) -> str:
    level = levels.get(depth)
    if level is None or local_name(level) not in ("list-level-style-number", "outline-level-style"):
        return ""
    numbers = {
        at: numeral(count, _NUMBER_STYLES.get(value(levels.get(at), "@style:num-format"), ""))
        for at, count in counts.items()
    }
    if pattern := value(level, "@*[local-name() = 'num-list-format']"):  # LibreOffice's own, such as "%1%-%2%)"
        for at, number in numbers.items():
            pattern = pattern.replace(f"%{at}%", number)
        return pattern.strip()
    shown = [numbers[at] for at in sorted(numbers)][-int(value(level, "@text:display-levels", "1")) :]
    return (
        f"{value(level, '@style:num-prefix')}{'.'.join(filter(None, shown))}{value(level, '@style:num-suffix')}".strip()
    )
