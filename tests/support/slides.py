"""Slides, figures and a school's theme, for the tests of their layout and of PowerPoint."""

import base64
import io
import re
import zipfile

from PIL import Image
from pptx import Presentation

from onetask.typeset.slides import read_deck

GRAPH = """```figure
kind: graph
alt: Axes for velocity against time.
x: {label: Time (s), to: 10}
y: {label: Velocity (m/s), to: 8}
answer:
  lines: [{points: [[0, 0], [4, 6], [10, 6]], label: Cyclist}]
```"""


def bullets(count, line="A short point"):
    return f"- {line}\n" * count


def drawing(width, height):
    """Return Markdown that `deck_of` turns into a picture of this size, with labels 14 pixels high."""
    return f"DRAWING {width} {height}"


def deck_of(*slides):
    def picture(found):
        size = f'width="{found[1]}" height="{found[2]}"'
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><text y="20" font-size="14">A</text></svg>'
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        return f'<img src="{source}" alt="A &lt;map&gt;" {size}>'

    data = {"title": "Motion", "slides": [{"title": "A slide", **one} for one in slides]}
    return read_deck(data, lambda page: re.sub(r"DRAWING (\d+) (\d+)", picture, page), "Answers")


def png(colour):
    Image.new("RGB", (8, 8), colour).save(saved := io.BytesIO(), "png")
    return saved.getvalue()


def members(raw):
    with zipfile.ZipFile(io.BytesIO(raw)) as package:
        return {name: package.read(name) for name in package.namelist()}


def rewritten(raw, old, new):
    """Return a package with one string replaced in all its parts."""
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as package:
        for name, part in members(raw).items():
            package.writestr(name, part.replace(old.encode(), new.encode()))
    return saved.getvalue()


def school_theme(height=4_525_963, font="Arial"):
    """Return a 4:3 deck with a logo and oddly named layouts. All that must not be passed on says PRIVATE."""
    deck = Presentation()
    deck.core_properties.author = "PRIVATE"
    master, slide = deck.slide_master, deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "PRIVATE"
    slide.shapes.add_picture(io.BytesIO(png("red")), 0, 0)
    logo = slide.shapes.add_picture(io.BytesIO(png("blue")), 0, 0)
    logo.element.blipFill[0].rEmbed = master.part.get_or_add_image_part(io.BytesIO(png("blue")))[1]
    master.shapes.element.insert(2, logo.element)
    master.shapes[0].click_action.target_slide = slide
    master.placeholders[0].click_action.hyperlink.address = "https://example.org/PRIVATE"
    master.placeholders[1].height = height
    order = master.element.sldLayoutIdLst
    order[:] = reversed(order)
    for layout in master.slide_layouts:
        layout.name = f"Folie {layout.element.attrib.pop('type')}"
    deck.save(saved := io.BytesIO())
    sections = '<p:extLst><p:ext uri="PRIVATE"/></p:extLst></p:presentation>'
    return rewritten(rewritten(saved.getvalue(), "Calibri", font), "</p:presentation>", sections)
