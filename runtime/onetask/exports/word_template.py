"""Fills a school's own Word template in with a lesson plan. Its styles, header, footer and page set-up stay."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from lzma import LZMAError

from lxml import etree

from onetask.exports.book import zipped
from onetask.exports.word import CONTENT_TYPE, relationships
from onetask.exports.word_body import (
    DECLARATIONS,
    References,
    escaped,
    prepare_formulas,
    relationship,
    write_passage,
)
from onetask.exports.word_places import Form, cell_of, name_of, number, opening_of, width_of
from onetask.exports.word_styles import language_of, styles
from onetask.project import limits
from onetask.project.documents import Unreadable
from onetask.project.documents.office import Element, Package, replace_element, select, tag, value
from onetask.typeset.document import Block, Heading, Paragraph, Sheet, Table, Text, text_of

_TYPES = "[Content_Types].xml"
_RESAVE = "Open it in Word, and save it again as .docx with no password."
# The kinds of part that can run or fetch something, and two that would only describe the empty template.
_LEFT_OUT = {
    *("vbaProject", "keyMapCustomizations", "attachedToolbars", "extensibility", "control", "oleObject", "aFChunk"),
    *("attachedTemplate", "webextensiontaskpanes", "recipientData", "origin", "thumbnail", "stylesWithEffects"),
}
_DAMAGED = (zipfile.BadZipFile, zlib.error, LZMAError, etree.XMLSyntaxError, KeyError, EOFError, OSError, RuntimeError)
_MOST_PARAGRAPHS = 2_000  # Or cells, since each is compared with those around it.
_CELL_MARGINS = 240  # In twips.


@dataclass(frozen=True)
class _Template:
    """A template with nothing left in it that runs or fetches."""

    parts: dict[str, bytes]
    main: str  # The name of the part that holds the body, as the next two are of the styles and the lists.
    styles: str
    numbering: str


@dataclass(frozen=True)
class _Blank:
    """What all the plans that are made from one template have in common."""

    archive: bytes  # It holds the parts that no plan changes, since packing those takes longer than all the rest.
    style_ids: dict[str, str]  # The id in this file of each style that a sheet uses.


def has_table(template: bytes, headings: Sequence[str]) -> bool:
    """Return whether most of the headings stand in a table. Raise ValueError if the template cannot be used."""
    places = _form(template, headings)[1].places
    return 2 * sum(cell_of(place.label) is not None for place in places) > len(places)


def fill_template(template: bytes, headings: Sequence[str], sheet: Sheet) -> bytes:
    """Return the template with each of the sheet's sections under its heading. Raise ValueError if it cannot be used.

    The sheet's title, and what comes before its first section, go under the template's title. Sections that have no
    place in the template go after it.
    """
    opened, (document, form) = _opened(template), _form(template, headings)
    [body], numbering = select(document, "w:body"), _parsed(opened.parts[opened.numbering])
    blank = _blank(template, sheet.language, sheet.is_rtl)
    ids = select(numbering, "*/@w:abstractNumId | */@w:numId") + select(body, ".//wp:docPr/@id")
    references = References(_first_gap({*ids, *_drawing_ids(template)}))
    width, height = _room(body)
    prepare_formulas([sheet])

    def written(blocks: Sequence[Block], cell: Element | None = None) -> list[Element]:
        room = width if cell is None else (width_of(cell) or width // len(select(cell, "../w:tc"))) - _CELL_MARGINS
        elements = _elements(references.take_in(write_passage(blocks, sheet, room, height, cell is not None)))
        for style in (one for element in elements for one in element.iter(tag("w:pStyle"), tag("w:tblStyle"))):
            style.set(tag("w:val"), blank.style_ids[style.get(tag("w:val"), "")])
        return elements

    opening, sections, rest = _divided(sheet.blocks, [place.heading for place in form.places])
    start = _start(body, form, _styles_of(template))
    for element in written([Heading(1, [Text(sheet.title)]), *opening]):
        start.addprevious(element)
    for place, blocks in zip(form.places, sections, strict=True):
        if content := written(blocks, cell_of(place.label) if place.cell is None else place.cell):
            form.fill(place, content)
    body.extend([*written(rest), *select(body, "w:sectPr")])
    return _saved(opened, blank, document, numbering, references)


def _divided(blocks: Sequence[Block], names: Sequence[str]) -> tuple[list[Block], list[list[Block]], list[Block]]:
    """Return what comes before the first of these headings, the section of each, and everything else."""
    opening: list[Block] = []
    rest: list[Block] = []
    sections: list[list[Block]] = [[] for _ in names]
    waiting, current = dict(enumerate(names)), opening
    for block in _without_forms(blocks):
        if not isinstance(block, Heading) or block.level > 2:
            current.append(block)
            continue
        text = text_of([block])
        found = [(at, one) for one in (text, opening_of(text)) for at, name in waiting.items() if name == name_of(one)]
        if not found:
            current = opening if current is opening else rest
            current.append(block)
            continue
        index, heading = found[0]
        current = sections[index]
        del waiting[index]
        if more := text.removeprefix(heading).strip(": "):  # Such as the minutes that it takes.
            current.append(Paragraph([Text(more, is_note=True)]))
    return opening, sections, rest


def _without_forms(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the blocks, with each row of a form as a heading and its section."""
    for block in blocks:
        if isinstance(block, Table) and block.is_form:
            for label, section in block.rows:
                yield Heading(2, [Text(text_of(label.blocks))])
                for one in section.blocks:
                    yield replace(one, level=max(one.level, 3)) if isinstance(one, Heading) else one
        else:
            yield block


def _start(body: Element, form: Form, known: dict[str, Element]) -> Element:
    """Return the block that follows the template's title, or else the first that holds a heading."""
    [first] = select(form.places[0].label, "ancestor-or-self::*[parent::w:body]")
    for block in first.itersiblings(preceding=True):
        style = known.get(value(block, "w:pPr/w:pStyle/@w:val"))
        if value(style, "w:name/@w:val").lower() in ("title", "subtitle"):
            return body[body.index(block) + 1]
    return body[body.index(first)]


def _room(body: Element) -> tuple[int, int]:
    """Return the width and the height between the margins, in twips."""
    section = next(iter(select(body, "w:sectPr")), None)
    left, right, top, bottom = (
        number(section, f"w:pgMar/@w:{one}", 1440) for one in ("left", "right", "top", "bottom")
    )
    width, height = number(section, "w:pgSz/@w:w", 12240), number(section, "w:pgSz/@w:h", 15840)
    return max(width - left - right, 1440), max(height - top - bottom, 1440)


def _first_gap(ids: set[str]) -> int:
    """Return a number after which a thousand ids are free. Word's own may be close to the largest that it allows."""
    last = 0
    for one in sorted(int(one) for one in ids if one.isdecimal() and len(one) <= 10):
        if one > last + 1000:
            break
        last = one
    return last


@lru_cache(maxsize=2)
def _drawing_ids(template: bytes) -> list[str]:
    """Return the ids of the pictures in the headers and the footers, and in all other parts."""
    parts = (raw for name, raw in _opened(template).parts.items() if name.endswith(".xml") and b"docPr" in raw)
    return [one for raw in parts for one in select(_parsed(raw), "//wp:docPr/@id")]


def _form(template: bytes, headings: Sequence[str]) -> tuple[Element, Form]:
    opened = _opened(template)
    document = _parsed(opened.parts[opened.main])
    form = Form(select(document, "w:body")[0], _styles_of(template), headings)
    if not form.places:
        raise ValueError(
            "The template has none of the lesson plan's headings. Type them in its body, not in text boxes."
        )
    return document, form


@lru_cache(maxsize=2)
def _styles_of(template: bytes) -> dict[str, Element]:
    opened = _opened(template)
    return {value(one, "@w:styleId"): one for one in select(_parsed(opened.parts[opened.styles]), "w:style")}


@lru_cache(maxsize=2)
def _blank(template: bytes, language: str, is_rtl: bool) -> _Blank:
    """Add a sheet's styles to the template's, in its fonts. Where it has a style of the same name, that is used."""
    opened = _opened(template)
    root = _parsed(opened.parts[opened.styles])
    known = {value(one, "w:name/@w:val").lower(): value(one, "@w:styleId") for one in select(root, "w:style")}
    parent = value(root, "w:style[@w:type = 'paragraph' and (@w:default = '1' or @w:default = 'true')]/@w:styleId")
    font, size = _usual_type(template, root)
    ours = _elements(styles(escaped(parent or "Normal"), font, size, language_of(escaped(language), is_rtl)))
    ids = {}
    for style in ours:
        key, name = value(style, "@w:styleId"), value(style, "w:name/@w:val").lower()
        ids[key] = known.get(name) or (f"{key}Own" if key in known.values() else key)
        if name not in known:
            style.set(tag("w:styleId"), ids[key])
            for based_on in select(style, "w:basedOn[starts-with(@w:val, 'Sheet')]"):
                based_on.set(tag("w:val"), ids.get(value(based_on, "@w:val"), parent))
            root.append(style)
    changing = (opened.main, opened.numbering, _relationships_of(opened.main), _TYPES)
    parts = {name: raw for name, raw in opened.parts.items() if name not in changing}
    return _Blank(zipped(parts | {opened.styles: _serialised(root)}), ids)


def _usual_type(template: bytes, root: Element) -> tuple[str, float]:
    """Return the font that most of the template's words have, as XML, and the size of most that are no heading."""
    opened = _opened(template)
    [body] = select(_parsed(opened.parts[opened.main]), "w:body")
    form, fonts, sizes = Form(body, _styles_of(template), ()), Counter[str](), Counter[int]()
    default = "w:style[@w:type = 'paragraph' and @w:default = '1']"
    usual = number(root, f"{default}/w:rPr/w:sz/@w:val", number(root, "w:docDefaults/*/w:rPr/w:sz/@w:val", 20))
    for run in select(body, ".//w:r[w:t]"):
        if not form.setting(run, "w:pPr/w:outlineLvl"):
            font, size = (next(iter(form.setting(run, f"w:rPr/w:{one}")), None) for one in ("rFonts", "sz"))
            letters = len(value(run, "w:t/text()"))
            fonts["" if font is None else etree.tostring(font, encoding="unicode", with_tail=False)] += letters
            sizes[number(size, "@w:val", usual)] += letters
    return max(fonts, key=fonts.__getitem__, default=""), min(max(sizes, key=sizes.__getitem__, default=usual), 24) / 2


def _saved(opened: _Template, blank: _Blank, document: Element, numbering: Element, references: References) -> bytes:
    definitions, lists = map(_elements, references.numbering())
    before, after = select(numbering, "w:numPicBullet | w:abstractNum"), select(numbering, "w:numIdMacAtCleanup")
    numbering[:] = [*before, *definitions, *select(numbering, "w:num"), *lists, *after]
    related, types = _parsed(opened.parts[_relationships_of(opened.main)]), _parsed(opened.parts[_TYPES])
    added = _parsed(relationships(*references.relationships.values()).encode())
    related.extend([one for one in added if one.get("Id") not in select(related, "*/@Id")])
    media = {name: raw for name, raw in references.media.items() if name not in opened.parts}
    for name in media:
        _declare(types, name, f"image/{name.rpartition('.')[2]}")
    roots = {_TYPES: types, opened.main: document, opened.numbering: numbering, _relationships_of(opened.main): related}
    with zipfile.ZipFile(saved := io.BytesIO(blank.archive), "a") as archive:
        for name, raw in ({name: _serialised(root) for name, root in roots.items()} | media).items():
            archive.writestr(zipfile.ZipInfo(name), raw, zipfile.ZIP_DEFLATED)
    return saved.getvalue()


@lru_cache(maxsize=2)
def _opened(template: bytes) -> _Template:
    if len(template) > limits.FILE_BYTES:
        raise ValueError(f"The template is larger than {limits.FILE_BYTES // 10**6} MB. Make its pictures smaller.")
    try:
        return _cleaned(Package(template))
    except Unreadable as error:
        raise ValueError(f"The template {error.args[0]}. Cut it down to one empty lesson plan.") from error
    except _DAMAGED as error:
        raise ValueError(f"The template is not a Word file that can be read. {_RESAVE}") from error


def _cleaned(package: Package) -> _Template:
    """Keep the parts that a document needs, and add those for styles and lists if it has none."""
    main = package.related("", by="Type").get("officeDocument", "")
    if not select(package.xml(main), "w:body"):
        raise ValueError(f"The template is not a Word file. {_RESAVE}")
    if max(len(select(package.xml(main), f"//w:{one}")) for one in ("p", "tc")) > _MOST_PARAGRAPHS:
        raise Unreadable(f"holds more than {_MOST_PARAGRAPHS:,} paragraphs")
    kept, names = _harmless_parts(package), package.related(main, by="Type")
    for name in (_TYPES, *kept):
        is_xml = name.endswith((".xml", ".rels")) or name in (main, names.get("styles"), names.get("numbering"))
        if is_xml and package.xml(name).getroottree().docinfo.internalDTD is not None:
            raise ValueError(f"The template declares XML entities, which Word never writes. {_RESAVE}")
    with zipfile.ZipFile(io.BytesIO(package.saved())) as archive:
        parts = {name: archive.read(name) for name in (_TYPES, *kept)}
    types = _parsed(parts[_TYPES])
    types[:] = [
        one
        for one in types
        if one.get("PartName", f"/{_TYPES}")[1:] in parts and "vbaProject" not in one.get("ContentType", "")
    ]
    _declare(types, main, CONTENT_TYPE.format("document.main"))
    related = _parsed(parts.get(_relationships_of(main), relationships().encode()))
    for kind in ("styles", "numbering"):
        if names.get(kind) not in parts:
            names[kind] = f"word/sheet-{kind}.xml"
            parts[names[kind]] = f"<w:{kind} {DECLARATIONS}/>".encode()
            related.extend(_parsed(relationships(relationship(f"sheet-{kind}", kind, f"/{names[kind]}")).encode()))
            _declare(types, names[kind], CONTENT_TYPE.format(kind))
    parts |= {_TYPES: _serialised(types), _relationships_of(main): _serialised(related)}
    return _Template(parts, main, names["styles"], names["numbering"])


def _harmless_parts(package: Package) -> list[str]:
    """Return the parts that the document leads to, once all that runs or fetches has been cut out of it."""
    owners, unseen = [""], set(package.names)
    for owner in owners:
        targets, cut = package.related(owner, by="Id"), set()
        for one in list(package.xml(_relationships_of(owner))):
            key, kind = one.get("Id", ""), one.get("Type", "").rpartition("/")[2]
            is_outside, target = one.get("TargetMode") == "External", targets.get(key)
            if kind in _LEFT_OUT or (kind != "hyperlink" and (is_outside or target not in package.names)):
                replace_element(one)
                cut.add(key)
            elif target in unseen and not is_outside:
                owners.append(target)
                unseen.remove(target)
            if kind == "settings":
                etree.strip_elements(package.xml(target), tag("w:mailMerge"))
        if cut:
            _forget(package.xml(owner), cut)
    return [name for owner in owners for name in (owner, _relationships_of(owner)) if name in package.names]


def _forget(root: Element, keys: set[str]) -> None:
    """Remove what refers to these relationships. A picture that is both linked and embedded loses only its link."""
    for element in select(root, "*/descendant-or-self::*[@r:*]"):
        if element.get(tag("r:link")) in keys and element.get(tag("r:embed")):
            del element.attrib[tag("r:link")]
        elif keys.intersection(select(element, "@r:*")):
            replace_element(element)


def _declare(types: Element, name: str, kind: str) -> None:
    """Say what kind of part has this name."""
    types[:] = [one for one in types if one.get("PartName") != f"/{name}"]
    etree.SubElement(types, str(types.tag).replace("}Types", "}Override"), PartName=f"/{name}", ContentType=kind)


def _relationships_of(name: str) -> str:
    folder, file = posixpath.split(name)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def _parsed(raw: bytes) -> Element:
    return etree.fromstring(raw, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _elements(xml: str) -> list[Element]:
    return list(_parsed(f"<w:body {DECLARATIONS}>{xml}</w:body>".encode()))


def _serialised(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)
