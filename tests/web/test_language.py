"""The page's own words are all in one catalogue, and a project can translate them."""

import re

import pytest
from jinja2 import Environment, nodes

from support import manual
from support.page import TOKEN, Site

TEMPLATES = sorted((manual.CATALOGUE.parent / "templates").glob("*.html"))
GERMAN = """\
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\n"

msgid "Inbox"
msgstr "Eingänge <b>"

msgid "Stage %(done)s of %(all)s is done. Look it over, and then go on."
msgstr "Stufe %(done)s von %(all)s ist fertig."

msgid "Not finished."
msgstr "Nicht fertig."
"""


def opened(home, languages):
    return Site(home.root).client.get(f"/{TOKEN}/", headers={"Accept-Language": languages})


def test_the_catalogue_is_up_to_date():
    assert manual.CATALOGUE.read_text() == manual.catalogue(), "Type `make docs`."


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda path: path.name)
def test_no_template_has_words_outside_the_catalogue(template):
    tree = Environment(extensions=["jinja2.ext.i18n"]).parse(template.read_text())
    html = "…".join(one.data for one in tree.find_all(nodes.TemplateData))
    shown = [*re.findall(r'(?:aria-label|title|placeholder|alt)="([^"]*)"', html), re.sub(r"<[^>]*>|&\w+;", " ", html)]
    assert set(re.findall(r"[A-Za-z]{2,}", " ".join(shown))) <= {"onetask", "UTC", "Claude"}


@pytest.mark.parametrize("saved", [GERMAN.encode(), GERMAN.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_translation_is_used_for_a_browser_that_asks_for_its_language(home, saved):
    home.run("--milestone", "m1")
    home.write("prompts/views/page/de.po", saved)
    english, german = opened(home, "fr, en;q=0.9, de;q=0.8").text, opened(home, "de-AT, en;q=0.5").text
    assert 'lang="en"' in english and "Stage 1 of 2" in english and "Not finished." in english
    assert all(one in german for one in ('lang="de"', "Stufe 1 von 2", "Nicht fertig.", "Start new"))
    assert "Eingänge &lt;b&gt;" in german
    home.agents("check")


@pytest.mark.parametrize("broken", [GERMAN.replace("von %(all)s", "von %(alle)s"), "Guten Tag\n"])
def test_a_broken_translation_is_named(home, broken):
    home.write("prompts/views/page/de.po", broken)
    reply = opened(home, "de")
    assert reply.status_code == 400 and "prompts/views/page/de.po" in reply.text
