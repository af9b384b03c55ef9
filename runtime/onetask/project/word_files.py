"""A Word file as markdown. What mammoth would drop without a trace is first made plain, or marked."""

from __future__ import annotations

import html
import io
import re
import zipfile

from onetask.project import limits

_MENDS = (
    (rb"(?s)<m:(oMathPara|oMath)[ >].*?</m:\1>", rb"<w:r><w:t>[equation left out]</w:t></w:r>"),
    (rb"(?s)<w:ruby>.*?<w:rubyBase>(.*?)</w:rubyBase>\s*</w:ruby>", rb"</w:r>\1<w:r>"),
    (rb"</?w:(dir|bdo|fldSimple|moveTo)\b[^>]*>", b""),
    (rb"<w:vMerge\b[^>]*/>", b""),  # markdown has no tall cell, and the row below would slide sideways
)
_MARGIN = re.compile(r"word/(header|footer)\d*\.xml")


class TooLarge(Exception):
    pass


def as_markdown(raw: bytes) -> str:
    import mammoth
    from markdownify import markdownify

    mended, margins = io.BytesIO(), list[str]()
    with zipfile.ZipFile(io.BytesIO(raw)) as given, zipfile.ZipFile(mended, "w") as copy:
        if sum(member.file_size for member in given.infolist()) > limits.UNPACKED_BYTES:
            raise TooLarge
        for name in given.namelist():
            part = given.read(name)
            for pattern, plain in _MENDS if name.endswith(".xml") else ():
                part = re.sub(pattern, plain, part)
            copy.writestr(name, part)
            if (margin := _MARGIN.fullmatch(name)) and re.search(r"[^\W\d]", words := _words(part)):
                margins.append(f"[{margin[1]}: {words}]")
    no_picture = mammoth.images.img_element(lambda image: {})
    page = mammoth.convert_to_html(mended, convert_image=no_picture).value
    page = re.sub(r'<img(?: alt="([^"]*)")?[^>]*>', lambda found: f"[picture: {found[1] or 'not shown'}]", page)
    page = re.sub(r"<input [^>]*>", lambda found: "[x]" if "checked=" in found[0] else "[ ]", page)
    page = re.sub(r"(?s)<table>.*?</table>", lambda found: found[0].replace("|", r"\|"), page)
    body = markdownify(
        page,
        heading_style="atx",
        bullets="-",
        escape_underscores=False,
        escape_asterisks=False,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        table_infer_header=True,
    )
    return "\n\n".join([body.strip(), *dict.fromkeys(margins)])


def _words(part: bytes) -> str:
    pieces = re.findall(r"<w:t(?: [^>]*)?>([^<]*)|<w:tab/>|</w:p>", part.decode(errors="replace"))
    return " ".join(html.unescape("".join(piece or " " for piece in pieces)).split())
