"""Gives text for the equations, charts and SmartArt that Word and PowerPoint files share."""

from __future__ import annotations

from collections.abc import Sequence

from lxml import etree

from onetask.project.documents.package import NAMESPACES, Element, Package, pack, select, tag, value
from onetask.project.documents.pandoc import tex_of_paragraphs
from onetask.project.documents.reading import left_out

_AT_ONCE = 500  # equations, for the sake of pandoc's memory
_MAIN_PART = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Id="r" Type="{NAMESPACES["r"]}/officeDocument" Target="word/document.xml"/></Relationships>'
)


def equations_in_tex(equations: Sequence[Element]) -> list[str]:
    """Returns each `m:oMath` as TeX between dollar signs."""
    return [tex for at in range(0, len(equations), _AT_ONCE) for tex in _in_tex(equations[at : at + _AT_ONCE])]


def _in_tex(equations: Sequence[Element]) -> list[str]:
    """Has pandoc read the equations from a Word file that holds nothing else."""
    maths = (etree.tostring(one, encoding="unicode", with_tail=False) for one in equations)
    body = "".join(f"<w:p><w:r><w:t>=</w:t></w:r>{one}</w:p>" for one in maths)  # so that no paragraph is empty
    declared = " ".join(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in "wm")
    document = f"<w:document {declared}><w:body>{body}</w:body></w:document>"
    return tex_of_paragraphs(pack({"_rels/.rels": _MAIN_PART, "word/document.xml": document}), "docx")


def chart_or_diagram(package: Package, part: str, frame: Element) -> str | None:
    """Returns the mark for a chart, with its data, or for SmartArt, with its words. Any other frame gives None."""
    if chart := value(frame, ".//a:graphicData/*[local-name() = 'chart']/@r:id"):
        return left_out("chart", _chart_data(package.xml(package.related(part, by="Id").get(chart))))
    if diagram := value(frame, ".//dgm:relIds/@r:dm"):
        return left_out("diagram", _words(package.xml(package.related(part, by="Id").get(diagram))))
    return None


def _words(part: Element) -> str:
    return "; ".join(filter(None, ("".join(select(one, ".//a:t/text()")) for one in part.iter(tag("a:p")))))


def _chart_data(chart: Element) -> str:
    said = [_words(chart)]
    for series in chart.iter(tag("c:ser")):
        labels: dict[str, list[str]] = {}
        for point in select(series, "(c:cat | c:xVal)//c:pt"):
            labels.setdefault(point.get("idx"), []).append(value(point, "c:v/text()"))
        points = [
            " = ".join(filter(None, (" ".join(labels.get(point.get("idx"), [])), value(point, "c:v/text()"))))
            for point in select(series, "(c:val | c:yVal)//c:pt")
        ]
        said.append(": ".join(filter(None, (value(series, "c:tx//c:v/text()"), ", ".join(points)))))
    return "; ".join(filter(None, said))
