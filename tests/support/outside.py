"""Exports, as programs that are not ours read them."""

import io
import json
import subprocess
import sys
import zipfile

import mammoth
import pytest
from lxml import etree, html

from support.home import REPOSITORY

SCHEMAS = REPOSITORY.parent / "shared/data/cc11"
GIFT_PARSER = "gift-pegjs@1.0.2"
QUIZ_READERS = ("moodle-xml-parser==0.3.1", "qti2latex==0.1.6")
SPACES = {
    "c": "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    "lom": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/resource",
    "q": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2",
}


def text_of(markup):
    return " ".join(" ".join(html.fragment_fromstring(markup, create_parent=True).itertext()).split())


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def word_as_html(path):
    return mammoth.convert_to_html(io.BytesIO(path.read_bytes())).value


class Cartridge:
    def __init__(self, path):
        self.files = unzipped(path)
        self.manifest = etree.fromstring(self.files["imsmanifest.xml"])
        self.tests = [
            etree.fromstring(self.files[name]) for name in self.all("//c:resource[@type!='webcontent']/c:file/@href")
        ]

    def all(self, xpath):
        return self.manifest.xpath(xpath, namespaces=SPACES)

    def validate(self):
        if not SCHEMAS.is_dir():
            pytest.skip(f"the Common Cartridge 1.1 schemas are not in {SCHEMAS}")
        etree.XMLSchema(file=SCHEMAS / "cc11libxml2validator.xsd").assertValid(self.manifest)
        for test in self.tests:
            etree.XMLSchema(file=SCHEMAS / "ccv1p1_qtiasiv1p2p1_v1p0.xsd").assertValid(test)

    def questions(self):
        """Each with its options, and the one that scores."""
        found = []
        for item in (item for test in self.tests for item in test.iterfind(".//q:item", SPACES)):
            options = {
                one.get("ident"): text_of(one.findtext(".//q:mattext", None, SPACES))
                for one in item.iterfind(".//q:response_label", SPACES)
            }
            [right] = item.xpath(".//q:respcondition[q:setvar='100']//q:varequal", namespaces=SPACES)
            assert right.get("respident") == item.find(".//q:response_lid", SPACES).get("ident")
            assert item.xpath(".//@linkrefid") == item.xpath("q:itemfeedback/@ident", namespaces=SPACES)
            found.append(
                (
                    text_of(item.findtext("q:presentation/q:material/q:mattext", None, SPACES)),
                    list(options.values()),
                    options[right.text],
                )
            )
        return found


def install_gift_parser(folder):
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, GIFT_PARSER], check=True)


def install_quiz_readers(folder):
    """They go in a folder of their own, since qti2latex asks for a pypandoc that would replace the one with pandoc."""
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
    subprocess.run([*install, *QUIZ_READERS], check=True)


def parsed_gift(raw, folder):
    script = "console.log(JSON.stringify(require('gift-pegjs').parse(require('fs').readFileSync(0, 'utf8'))))"
    done = subprocess.run(["node", "-e", script], cwd=folder, input=raw, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return [one for one in json.loads(done.stdout) if one["type"] != "Category"]


def gift_questions(path, folder):
    found = []
    for one in parsed_gift(path.read_bytes(), folder):
        assert one["type"] == "MC" and one["stem"]["format"] == "html"
        [right] = [text_of(choice["text"]["text"]) for choice in one["choices"] if choice["isCorrect"]]
        found.append(
            (text_of(one["stem"]["text"]), [text_of(choice["text"]["text"]) for choice in one["choices"]], right)
        )
    return found
