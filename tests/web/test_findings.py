"""Findings on the page: where each stands, what a person can do about it, and how it ends."""

import pytest
import yaml

from onetask import Workspace
from support.home import FLOW, P1, P1_FILE, finding, first
from support.page import Site
from support.wire import accounts, data, solution, to_solve, verdict

PAGE = "pages/p1.md"
GATE, FILE, SIGN_OFF = "w/guide/gate/page-review/p1", f"w/guide/file/{PAGE}", "w/guide/gate/whole-review"
TEXT = "## Steps\n\nTake the **long** rope.\n\nTie it well.\n\nSee [the map](https://maps.test/far/north/road).\n"
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)> {{ 7*7 }}"


def quoting(quote, problem="It is vague.", severity="minor", file=PAGE):
    return {**finding(file, problem, severity), "quote": quote}


@pytest.fixture
def home(home):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      strict: true\n      reads: [brief.md]")
    home.edit(FLOW, "gate: whole-review", "gate: whole-review\n      strict: true\n      human: always")
    home.scripts[""] = lambda asked, number: data({"quotes": []})
    return home


@pytest.fixture
def site(home):
    return Site(home.root)


def found(home, *findings, text=TEXT):
    """Have these found in a person's file, where they stay open."""
    home.run("--milestone", "m1")
    home.write(P1_FILE, text)
    home.scripts["critic p1"] = first(lambda asked, number: verdict(asked, 9, *findings))
    home.run(exits=3)


def cards(tab, within=""):
    return tab.all(f"{within}//*[@data-finding]")


@pytest.mark.parametrize("address", [GATE, FILE, SIGN_OFF])
def test_a_finding_stands_once_under_its_marked_passage(home, site, address):
    found(home, quoting("the **long** rope"))
    tab = site.open(address)
    assert tab.all("//mark") == ["the", "long", "rope"]
    [card] = cards(tab)
    assert "It is vague." in card and cards(tab, "//p[mark]/following-sibling::*[1]") == [card]
    [link] = tab.all("//p[@class='jumps']/a/@href")
    assert tab.tree.get_element_by_id(link[1:]).getnext().tag == "mark"


@pytest.mark.parametrize("address", [GATE, FILE])
@pytest.mark.parametrize(
    ("quote", "why", "is_quoted"),
    [
        ("far/north/road", "could not be marked", True),
        ("Invented words", "words that the file does not have", False),
        ("Tie it well", "has changed since", True),
    ],
)
def test_a_finding_with_no_passage_to_mark_stays_at_the_side_and_says_why(home, site, address, quote, why, is_quoted):
    found(home, quoting(quote))
    home.edit(P1_FILE, "Tie it well", "Knot it")
    tab = site.open(address)
    [card] = cards(tab)
    assert cards(tab, "//aside") == [card] and why in card and (quote in card) == is_quoted and not tab.all("//mark")


def test_the_edit_page_quotes_each_finding_and_has_one_form(home, site):
    found(home, quoting("Tie it well"))
    tab = site.open(f"w/guide/edit/{PAGE}")
    assert tab.all("//*[@data-finding]//q") == ["Tie it well"] and len(tab.all("//form")) == 1


def test_a_finding_and_its_quotation_stay_text(home, site):
    found(home, {**quoting(MARKUP, MARKUP), "fix": MARKUP}, quoting("Tie", f"2 {MARKUP}"), text=f"{TEXT}\n{MARKUP}\n")
    site.open(FILE).press("Have it mended").fill("Why", MARKUP).press("Dismiss for")
    for address in (GATE, FILE, SIGN_OFF, "w/guide/", f"w/guide/edit/{PAGE}"):
        tab = site.open(address)
        assert MARKUP in tab.text and not tab.all("//main//script | //img | //*[@onerror]"), address


@pytest.mark.parametrize("address", [GATE, FILE, SIGN_OFF])
def test_a_finding_is_dismissed_with_a_reason_and_then_folded_away(home, site, address):
    found(home, quoting("Tie it well"))
    assert "Write why" in site.open(address).press("Dismiss for", 400).text
    tab = site.open(address).fill("Why", "They know how.").press("Dismiss for")
    assert "is dismissed" in tab.text and not cards(tab) and not Workspace("guide").status().findings
    gate = site.open(GATE)
    [folded], [said] = gate.all("//details[@id='dismissed'][not(@open)]"), gate.all("//*[h2='What people said']")
    assert "It is vague." in folded and "Dismissed by ana: They know how." in folded
    assert "ana dismissed a finding" in said and "They know how." in said and "found no fault" not in gate.text


@pytest.mark.parametrize("address", [GATE, FILE])
def test_a_stale_dismissal_is_refused_and_its_reason_kept(home, site, address):
    found(home, quoting("Tie it well"))
    tab = site.open(address).fill("Why", "My <reason>.")
    home.edit(P1_FILE, "Take", "Fetch")
    again = tab.press("Dismiss for", 409)
    assert again.field("Why").value.strip() == "My <reason>."
    [still_open] = Workspace("guide").status().findings
    Workspace("guide").dismiss(still_open.id, "Somebody else's.")
    assert again.press("Dismiss for", 409).field("What you typed").value.strip() == "My <reason>."


def test_one_click_hands_a_finding_to_its_writer_and_it_ends_as_mended(home, site):
    found(home, {**quoting("Tie it well"), "fix": "Name the knot."})
    tab = site.open(GATE)
    after = [tab.press("Have it mended") for _ in "twice"][-1]
    assert "asked to mend this" in cards(after)[0] and "Have it mended" not in after.text
    assert after.text.count("has not reached the writer yet") == 1
    home.run(exits=3)
    told = home.asked("scribe p1")[0].text
    assert all(words in told for words in ("It is vague.", "line 5, “Tie it well”", "Name the knot."))
    gate = site.open(GATE)
    assert not cards(gate) and "It is vague." in gate.all("//details[@id='mended'][not(@open)]")[0]


def test_a_file_that_no_step_writes_has_nobody_to_mend_it(home, site):
    found(home, quoting("to knots", file="brief.md"))
    tab = site.open(GATE).follow("See it in its file")
    assert tab.all("//mark") == ["to knots"] and "Dismiss it" in tab.text and "Have it mended" not in tab.text


def test_a_finding_that_was_raised_twice_says_so(home, site):
    home.edit(FLOW, "human: always", "human: always\n      rounds: 1")
    home.scripts["critic p1"] = first(lambda asked, number: verdict(asked, 9, quoting("Version 1")))
    home.scripts["editor"] = first(lambda asked, number: verdict(asked, 9, quoting("1 by scribe", "By whom?")))
    home.run(exits=3)
    assert sorted("raised twice" in card for card in cards(site.open(FILE))) == [False, True]


def test_the_sign_off_and_the_overview_link_to_every_open_finding(home, site):
    found(home, quoting("Tie it well"), quoting("to knots", "Which knots?", file="brief.md"))
    for address in (SIGN_OFF, "w/guide/"):
        tab = site.open(address)
        listed = tab.all("//*[@id='open-findings']//*[self::h3 or self::a]")
        assert listed == ["brief.md", "Which knots?", PAGE, "It is vague."]
        for link in tab.all("//*[@id='open-findings']//a/@href"):
            path, _, anchor = link.partition("#")
            assert (site.client.get(path) if path else tab.reply).text.count(f'id="{anchor}"') == 1


def test_a_signature_is_refused_if_the_open_findings_have_changed_though_their_number_has_not(home, site):
    found(home, quoting("Tie it well"))
    tab = site.open(SIGN_OFF)
    Workspace("guide").dismiss(Workspace("guide").status().findings[0].id, "Fine.")
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, quoting("Take the", "Which one?"))
    home.run("--redo", "page-review/p1", exits=3)
    tab.press("Approve", 409).press("Approve")


def test_a_gate_says_that_close_scores_had_further_passes(home, site):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      passes_if_close: 3")
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 7)
    home.run(exits=3)
    assert home.verdicts(P1)[0]["passes"] == 3
    assert "so it was asked again. The scores are the average of 3 readings" in site.open(GATE).text
    assert "readings" not in site.open("w/guide/gate/page-review/p2").text


def test_a_gate_says_what_blind_solving_did(home, site):
    gate = {"gate": "page-review", "strict": True, "judges": ["t.yaml"], "solve": [{"questions": "t.yaml#questions"}]}
    home.write(FLOW, yaml.safe_dump({"milestones": {"m1": [gate]}}))
    questions = [{"id": f"q{n}", "kind": "numeric", "question": f"What is {n} and 1?", "value": 2} for n in (1, 2)]
    home.write("workspaces/guide/t.yaml", yaml.safe_dump({"questions": questions}))
    home.scripts[""] = lambda asked, _: data({"answers": [solution(q, str(int(q[1]) + 1)) for q in to_solve(asked)]})
    home.run("--draft")
    assert "were not worked without their keys" in site.open("w/guide/gate/page-review").text
    home.scripts["critic"] = lambda asked, _: verdict(asked, 9, **accounts(asked, ruling="key_is_wrong"))
    home.run(exits=3)
    tab = site.open("w/guide/gate/page-review")
    [said] = tab.all("//*[@id='solving']")
    assert "answered 2 questions as a learner would" in said
    assert "The key is wrong: t.yaml, question q2 in review 2 I worked it." in said
    assert tab.all("//mark") == ["What is 2 and 1"]


def test_a_finding_that_two_gates_raise_stands_on_the_page_of_each(home, site):
    home.edit(FLOW, "\n      human: always", "")
    home.run("--milestone", "m1")
    home.write(P1_FILE, TEXT)
    home.scripts["critic p1"] = home.scripts["editor"] = lambda asked, number: verdict(asked, 9, quoting("Tie it well"))
    home.run()
    assert len(Workspace("guide").status().findings) == 1
    assert [len(cards(site.open(address))) for address in (GATE, SIGN_OFF, FILE)] == [1, 1, 1]
