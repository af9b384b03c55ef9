"""Documents, as a teacher would hand them in."""

import io
import zipfile
from functools import cache

import docx
from docx.oxml import parse_xml
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from onetask.project.documents.office import NAMESPACES, pack

DECLARED = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())


@cache
def _blank_word_file():
    """python-docx's template without its hundred styles for tables, which take nearly all of the time to read it."""
    document = docx.Document()
    unused = "w:latentStyles | w:style[@w:type = 'table'][@w:styleId != 'TableNormal' and @w:styleId != 'TableGrid']"
    for element in document.styles.element.xpath(unused):
        document.styles.element.remove(element)
    for key in [key for key, related in document.part.rels.items() if related.reltype.endswith("stylesWithEffects")]:
        del document.part.rels[key]
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def word(*paragraphs, then=None):
    document = docx.Document(io.BytesIO(_blank_word_file()))
    for text in paragraphs:
        document.add_paragraph(text)
    if then:
        then(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def pdf(*pages, password=None):
    """Each page is lines of ASCII. An empty one is like a scan."""

    def names(**values):
        return DictionaryObject(
            {NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v for k, v in values.items()}
        )

    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        lines = "".join(f"({line}) Tj 0 -14 Td " for line in text.splitlines())
        stream.set_data(f"BT /F 12 Tf 50 750 Td {lines} ET".encode())
        page.replace_contents(stream)
        page[NameObject("/Resources")] = names(
            Font=names(F=names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
    if password:
        writer.encrypt(password)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def relationships(**targets):
    """Each key is both a relationship's id and the last word of its type."""
    each = (f'<Relationship Id="{key}" Type="{NAMESPACES["r"]}/{key}" Target="{to}"/>' for key, to in targets.items())
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{"".join(each)}</Relationships>'


def word_xml(body, numbering="", styles="", **parts):
    """A Word file with this XML in its body. Each of `parts` is the XML inside `word/<key>.xml`."""

    def fill(document):
        homes = {document.element.body: body, document.part.numbering_part.element: numbering}
        for home, xml in (homes | {document.styles.element: styles}).items():
            home[:0] = parse_xml(f"<w:body {DECLARED}>{xml}</w:body>")

    with zipfile.ZipFile(io.BytesIO(word(then=fill))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    added = relationships(**{name: f"{name}.xml" for name in parts}).partition(">")[2].encode()
    files["word/_rels/document.xml.rels"] = files["word/_rels/document.xml.rels"].replace(b"</Relationships>", added)
    return pack(files | {f"word/{name}.xml": f"<w:{name} {DECLARED}>{xml}</w:{name}>" for name, xml in parts.items()})


def drawn_pdf(content, *annotations, pages=1):
    """A PDF from a content stream, which has the fonts /H (Helvetica), /S (Symbol) and /U (with no Unicode)."""
    fonts = "/H << /Subtype /Type1 /BaseFont /Helvetica >> /S << /Subtype /Type1 /BaseFont /Symbol >>"
    fonts += " /U << /Subtype /Type1 /BaseFont /Odd /Encoding << /Differences [65 /g1x /g2x] >> >>"
    listed = " ".join(f"{number} 0 R" for number in range(4 + pages, 4 + pages + len(annotations)))
    page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 3 0 R /Annots [{listed}]"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{listed}] >> >>",
        f"<< /Type /Pages /Count {pages} /Kids [{' '.join(f'{4 + n} 0 R' for n in range(pages))}] >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        *[f"<< {page} /Resources << /Font << {fonts} >> >> >>"] * pages,
        *(f"<< /Type /Annot {one} >>" for one in annotations),
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode("latin-1")


def slides(*shapes, notes=""):
    """A PowerPoint file with one slide for each piece of XML."""
    names = {f"s{number}": f"slides/slide{9 - number}.xml" for number in range(len(shapes))}
    listed = "".join(f'<p:sldId r:id="{key}"/>' for key in names)
    slide = f"<p:sld {DECLARED}><p:cSld><p:spTree>{{}}</p:spTree></p:cSld></p:sld>".format
    return pack(
        {
            "ppt/presentation.xml": f"<p:presentation {DECLARED}><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>",
            "ppt/_rels/presentation.xml.rels": relationships(**names),
            "ppt/slides/_rels/slide9.xml.rels": relationships(notesSlide="../notes.xml"),
            "ppt/notes.xml": slide(notes),
            **{f"ppt/{name}": slide(xml) for name, xml in zip(names.values(), shapes, strict=True)},
        }
    )


def odt(body, styles="", **parts):
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    return pack(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {DECLARED}>{content}</office:document-content>",
            **{f"{name}/content.xml": xml for name, xml in parts.items()},
        }
    )
