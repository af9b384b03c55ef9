"""Comments and signatures on the pages of a file and of a gate: changing one's mind, and being told the truth."""

import pytest

from support.home import FLOW, P1, P1_FILE, finding, first
from support.page import Site
from support.wire import verdict

GATE, FILE, SIGN_OFF = "w/guide/gate/page-review/p1", "w/guide/file/pages/p1.md", "w/guide/gate/whole-review"
QUIZ = "units/u1/quiz.yaml"


@pytest.fixture
def site(home):
    return Site(home.root)


@pytest.fixture
def signed(home):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
    home.run(exits=3)
    home.agents("approve", "guide/whole-review")
    return home


def comment(site, words):
    return site.open(FILE).fill("Comment", words).press("Leave the comment")


@pytest.mark.parametrize("address", [GATE, FILE])
def test_a_comment_is_withdrawn_and_its_words_stay_on_the_page(home, site, address):
    home.run()
    comment(site, "Name the rope.")
    tab = site.open(address)
    after = [tab.press("Withdraw it") for _ in "twice"][-1]
    [card] = after.all("//*[@data-remark]")
    assert "Nothing will be rewritten" in after.text and "Name the rope." in card and "ana withdrew it before" in card
    assert home.run() == []


def test_withdrawing_too_late_says_that_the_rewriting_stays(home, site):
    home.run()
    tab = comment(site, "Name the rope.")
    home.run()
    assert "What was already rewritten stays" in tab.press("Withdraw it").all("//main/p[@class='done']")[0]


@pytest.mark.parametrize("is_sent_back", [False, True])
def test_only_the_corrected_words_reach_the_writer(home, site, is_sent_back):
    home.run()
    home.agents(*(("reject", P1) if is_sent_back else ("comment", P1_FILE)), "-m", "Name the rose.")
    tab, other = (site.open(GATE).fill("As it should be", words) for words in ("Name the rope.", "Name the <knot>."))
    assert "ana corrected it" in [tab.press("Keep the correction") for _ in "twice"][-1].text
    assert other.press("Keep the correction", 409).field("What you typed").value.strip() == "Name the <knot>."
    home.run()
    told = home.asked("scribe p1")[-1].text
    assert told.count("Name the rope.") == 1 and "rose" not in told


def test_a_request_to_mend_a_finding_is_withdrawn(home, site):
    home.scripts["critic p1"] = first(lambda asked, _: verdict(asked, 9, finding("pages/p1.md", severity="minor")))
    home.run()
    assert "Have it mended" in site.open(FILE).press("Have it mended").press("Withdraw that request").text
    assert home.run() == []


def test_approving_warns_that_it_withdraws_a_note_and_then_lists_that(home, site):
    home.run()
    site.open(GATE).fill("Note", "Name the rope.").press("Send back")
    tab = site.open(GATE)
    assert "the note is withdrawn: Name the rope." in tab.all("//*[@id='decide']")[0]
    tab.press("Approve")
    for address in (GATE, FILE):
        card = site.open(address).all("//*[@data-remark]")[0]
        assert card.startswith("withdrawn") and "Name the rope." in card and "A later approval withdrew it" in card


def test_a_comment_on_a_passage_stands_under_it_and_is_quoted_to_the_writer(home, site):
    home.write(P1_FILE, "## Steps\n\nPull **it** tight.\n\n## Last\n\nPull it tight.\n\nRest.\n")
    home.run()
    tab = site.open(FILE).fill("The passage", "Pull it\ntight").fill("What should change there", "<b>How</b> tight?")
    tab = tab.press("Leave it on", place="Last")
    assert tab.all("//mark") == ["Pull it tight"] and "<b>How</b> tight?" in tab.all("//p[mark]/following::div")[0]
    tab.fill("As it should be", "Gently?").press("Keep the correction")
    home.run()
    assert "> Pull it tight\n> — Last\n\nGently?" in home.asked("scribe p1")[-1].text
    assert "Pull it tight · Last" in site.open(FILE).all("//aside//*[@data-remark]")[0]


def test_a_comment_on_a_passage_of_a_file_that_has_changed_is_refused_and_kept(home, site):
    home.run()
    tab = site.open(GATE).fill("The passage", "Version 1").fill("What should change there", "Which?")
    home.edit(P1_FILE, "by", "from")
    assert tab.press("Leave it on", 409).field("What should change there").value.strip() == "Which?"


def test_a_signed_gate_offers_no_approval_and_its_files_warn_before_a_change(signed, site):
    tab = site.open(SIGN_OFF)
    assert "Signed by ana" in tab.text and tab.all("//*[@id='decide']//button") == ["Send back"]
    comment(site, "Name the rope.")
    signed.run(exits=3)
    signed.agents("approve", "guide/whole-review")
    warning = "This is signed, in “Whole review”. Once it is changed, that signature lapses."
    assert warning in site.open(FILE).all("//form[.//*[@id='note']]")[0]
    assert warning in site.open(FILE).follow("Version 1").all("//form[.//button='Restore this version']")[0]


def test_an_edit_is_said_to_end_a_signature_and_signing_again_settles_no_other_review(signed, site):
    signed.edit(P1_FILE, "Version 1", "Mine")
    for address in (SIGN_OFF, FILE):
        assert "“Whole review” has lapsed, after a change to “pages/p1.md”." in site.open(address).text
    tab = site.open(SIGN_OFF)
    assert tab.all("//*[@data-remark]")[0].startswith("lapsed ana approved")
    assert "signed off only once" in tab.all("//*[@id='decide']")[0]
    tab.press("Approve and sign these files")
    tab = site.open(SIGN_OFF)
    assert "signed off only once" in tab.all("//*[@id='approval']")[0]
    assert tab.all("//*[@id='approval']//li") == ["“Page review: Knots” is still open."]
    signed.run()
    assert "That holds until" in site.open(SIGN_OFF).all("//*[@id='approval']")[0]


def test_a_file_is_offered_for_download_only_while_that_works(made, site):
    def links(path):
        return site.open(f"w/course/file/{path}").all("//a[contains(@href, '/export/')]/@href")

    assert site.client.get(links(QUIZ)[1]).status_code == 200
    link = links("syllabus.md")[1]
    made.write(f"workspaces/course/{QUIZ}", "questions: 7\n")
    assert not links(QUIZ) and "once you have mended" in site.open(f"w/course/file/{QUIZ}").text
    assert bool(links("syllabus.md")) == (site.client.get(link).status_code == 200)
