"""Writes sheets as a Word file: one alone, a pack of them, or a book with a table of contents."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from onetask.exports.book import zipped
from onetask.exports.word_body import (
    DECLARATIONS,
    MILLIMETRE,
    OFFICE,
    Passage,
    References,
    escaped,
    gap,
    line,
    prepare_formulas,
    relationship,
    runs_of,
    write_passage,
)
from onetask.exports.word_styles import TYPE_SIZE, language_of, size_of, styles
from onetask.typeset.document import Sheet, Text

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_MARGIN = round(17 * MILLIMETRE)
_SETTINGS = (  # Without these, Word opens the file in compatibility mode.
    '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" '
    'w:val="15"/></w:compat>'
)
_written: dict[int, Passage] = {}  # By the identity of each sheet, for as long as it lives.


@dataclass(frozen=True)
class Contents:
    """A book's table of contents."""

    heading: str
    sections: Sequence[str]  # The name of each sheet's section, the cover's included. It may be empty.


def write_word(sheets: Sequence[Sheet], title: str, credit: str = "", contents: Contents | None = None) -> bytes:
    """Write each sheet from a new side, with its sides numbered from 1.

    With `contents`, the first sheet is a cover, the table of contents follows on it, and the numbers run on.
    """
    prepare_formulas(sheet for sheet in sheets if id(sheet) not in _written)
    references, footers, body = References(), dict[str, str](), []
    for number, sheet in enumerate(sheets):
        is_cover = contents is not None and number == 0
        body += [_title(sheet, "Title" if is_cover else "Heading1", number), references.take_in(_passage(sheet))]
        body += _contents(sheets, contents) if contents and is_cover else ()
        footer = footers.setdefault(_footer(sheet), f"footer{len(footers) + 1}")
        section = _section(sheet, footer, is_numbered_anew=contents is None)
        body.append(gap(after=section) if number < len(sheets) - 1 else section)
    parts = {
        "styles": ("styles", _styles(sheets[0])),
        "numbering": ("numbering", "".join(references.numbering())),
        "settings": ("settings", _SETTINGS),
        **{name: ("ftr", footer) for footer, name in footers.items()},
    }
    return _archive("".join(body), parts, references, _properties(title, credit, sheets[0].language))


def _title(sheet: Sheet, style: str, number: int) -> str:
    """Return a sheet's mark, and its title with a bookmark for the table of contents."""
    mark = line(sheet, "Note", runs_of(Text(sheet.mark), sheet)) if sheet.mark else ""
    start, end = f'<w:bookmarkStart w:id="{number}" w:name="page{number}"/>', f'<w:bookmarkEnd w:id="{number}"/>'
    return mark + line(sheet, style, start + runs_of(Text(sheet.title), sheet) + end)


def _passage(sheet: Sheet) -> Passage:
    """Write a sheet's blocks, once for its own file, its pack and the book."""
    if id(sheet) not in _written:
        _written[id(sheet)] = write_passage(sheet.blocks, sheet, _width(sheet), _paper(sheet)[1] - 2 * _MARGIN)
        weakref.finalize(sheet, _written.pop, id(sheet), None)
    return _written[id(sheet)]


def _paper(sheet: Sheet) -> tuple[int, int]:
    short, long = (12240, 15840) if sheet.is_on_letter_paper else (11906, 16838)
    return (long, short) if sheet.is_wide else (short, long)


def _width(sheet: Sheet) -> int:
    return _paper(sheet)[0] - 2 * _MARGIN


def _section(sheet: Sheet, footer: str, is_numbered_anew: bool) -> str:
    width, height = _paper(sheet)
    numbers = '<w:pgNumType w:start="1"/>' * is_numbered_anew
    return (
        f'<w:sectPr><w:footerReference w:type="default" r:id="{footer}"/><w:type w:val="nextPage"/>'
        f'<w:pgSz w:w="{width}" w:h="{height}" w:orient="{"landscape" if sheet.is_wide else "portrait"}"/>'
        f'<w:pgMar w:top="{_MARGIN}" w:right="{_MARGIN}" w:bottom="{_MARGIN}" w:left="{_MARGIN}" w:header="454" '
        f'w:footer="454" w:gutter="0"/>{numbers}{"<w:bidi/>" * sheet.is_rtl}</w:sectPr>'
    )


def _footer(sheet: Sheet) -> str:
    words = runs_of(Text(f"{sheet.footer} · "), sheet) if sheet.footer else ""
    return line(sheet, "Footer", words + _field("PAGE"))


def _contents(sheets: Sequence[Sheet], contents: Contents) -> Iterator[str]:
    cover, last = sheets[0], ""
    tab = f'<w:tab w:val="right" w:pos="{_width(cover)}"/>'
    yield line(cover, "Heading2", runs_of(Text(contents.heading), cover))
    for number, (sheet, section) in enumerate(zip(sheets[1:], contents.sections[1:], strict=True), 1):
        if section and section != last:
            yield line(cover, "Heading3", runs_of(Text(section), cover))
        title = runs_of(Text(f"{sheet.title}\t"), cover)
        side = _field(f"PAGEREF page{number} \\h")  # Word fills it in when it prints.
        yield line(cover, "Contents", f'<w:hyperlink w:anchor="page{number}">{title}</w:hyperlink>{side}', tab)
        last = section


def _field(instruction: str) -> str:
    return f'<w:fldSimple w:instr="{instruction}"><w:r><w:t></w:t></w:r></w:fldSimple>'


def _styles(sheet: Sheet) -> str:
    font = '<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>'
    look = font + size_of(TYPE_SIZE) + language_of(escaped(sheet.language), sheet.is_rtl)
    return (
        f"<w:docDefaults><w:rPrDefault><w:rPr>{look}</w:rPr></w:rPrDefault>"
        "<w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults>"
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>'
    ) + styles("Normal")


def _properties(title: str, credit: str, language: str) -> str:
    values = {"title": title, "description": credit, "language": language}
    return (
        f'<cp:coreProperties xmlns:cp="{OFFICE}/package/2006/metadata/core-properties" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/">'
        + "".join(f"<dc:{name}>{escaped(text[:255])}</dc:{name}>" for name, text in values.items())
        + "</cp:coreProperties>"
    )


def _archive(body: str, parts: dict[str, tuple[str, str]], references: References, properties: str) -> bytes:
    """Pack a file. `parts` holds the root's tag and the content of each part that the body refers to, by its name."""
    kinds = {name: name.rstrip("0123456789") for name in parts}
    package = "application/vnd.openxmlformats-package"
    defaults = {"rels": f"{package}.relationships+xml", "xml": "application/xml"}
    defaults |= {"png": "image/png", "jpeg": "image/jpeg"}
    overrides = {f"word/{name}": CONTENT_TYPE.format(kind) for name, kind in kinds.items()}
    overrides["word/document"] = CONTENT_TYPE.format("document.main")
    overrides["docProps/core"] = f"{package}.core-properties+xml"
    types = [f'<Default Extension="{ending}" ContentType="{kind}"/>' for ending, kind in defaults.items()]
    types += [f'<Override PartName="/{name}.xml" ContentType="{kind}"/>' for name, kind in overrides.items()]
    core = f'Type="{OFFICE}/package/2006/relationships/metadata/core-properties" Target="docProps/core.xml"'
    related = [relationship(name, kind, f"{name}.xml") for name, kind in kinds.items()]
    files = {
        "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types">{"".join(types)}</Types>',
        "_rels/.rels": relationships(
            relationship("main", "officeDocument", "word/document.xml"), f'<Relationship Id="core" {core}/>'
        ),
        "word/document.xml": f"<w:document {DECLARATIONS}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": relationships(*related, *references.relationships.values()),
        **{f"word/{name}.xml": f"<w:{tag} {DECLARATIONS}>{xml}</w:{tag}>" for name, (tag, xml) in parts.items()},
        "docProps/core.xml": properties,
    }
    return zipped({name: (XML_DECLARATION + xml).encode() for name, xml in files.items()} | references.media)


def relationships(*each: str) -> str:
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(each)}</Relationships>'
