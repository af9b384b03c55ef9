"""A scan or a photograph is transcribed once, into text that a person can correct. Templates and drawings are taken."""

import base64
import io
import shutil
import zipfile

import pytest
from PIL import Image
from pypdf import PdfWriter

from onetask import Workspace
from onetask.engine import scans
from onetask.project import limits
from onetask.project.documents import with_pages
from onetask.project.documents.office import pack
from support.documents import drawn_pdf, pdf, slides, word
from support.home import FLOW, MINE, P1_FILE, wait_until
from support.page import Site
from support.standin import serving
from support.wire import Refuse, Say, data

KEY = "transcribe: sources/\n"
ONE_STEP = """\
milestones:
  m1:
    - {step: page, agent: scribe, reads: [brief.md, sources/], writes: pages/p1.md}
"""
PHOTO, SCAN = "workspaces/guide/sources/sheet.png", "workspaces/guide/sources/book.pdf"
TRANSCRIPT = f"{PHOTO}.md"
BOTH = ["", "scribe"]  # The transcriber has no role in its prompt.


def picture(colour="red", kind="PNG", pages=1):
    first, *more = [Image.new("RGB", (60, 80), colour)] * pages
    first.save(saved := io.BytesIO(), kind, **({"save_all": True, "append_images": more} if more else {}))
    return saved.getvalue()


def joined(*pdfs):
    writer = PdfWriter()
    for one in pdfs:
        writer.append(io.BytesIO(one))
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


MIXED = joined(pdf("Typed first."), picture(kind="PDF"), pdf("", "Typed last."))


def reading(text, saw_picture=True):
    return data({"saw_picture": saw_picture, "alt": "A [red] sheet.", "text": text})


def images(asked):
    blocks = asked.body["messages"][0]["content"]
    return [base64.b64decode(block["source"]["data"]) for block in blocks if block["type"] == "image"]


def calls_due():
    return Workspace("guide").plan("guide").forecast.due.calls


@pytest.fixture
def home(home):
    home.write(FLOW, KEY + ONE_STEP)
    home.scripts[""] = lambda asked, number: reading(f"Reading {number}: $v = \\frac{{d}}{{t}}$ [illegible]")
    return home


@pytest.fixture
def photo(home):
    home.write(PHOTO, picture())
    return home


@pytest.fixture
def done(photo):
    photo.run()
    return photo


def test_a_picture_is_seen_once_and_agents_read_its_transcript_and_know_its_path(photo):
    assert photo.run() == BOTH
    text = "![A red sheet.](sources/sheet.png)\n\nReading 1: $v = \\frac{d}{t}$ [illegible]\n"
    seer, writer = photo.sent
    assert photo.read(TRANSCRIPT) == text and text in writer.text
    assert (images(seer), images(writer)) == ([picture()], [])
    assert f"{TRANSCRIPT}: is what a model read in sources/sheet.png" in photo.err and "(1 place)" in photo.err
    assert Workspace("guide").status().snapshot.spending.by(lambda call: call.who)["transcriber"].calls == 1
    shutil.rmtree(photo.root / ".onetask")
    assert photo.run() == []


@pytest.mark.slow
def test_a_dry_run_counts_each_page_and_writes_nothing(home):
    home.write("scan.pdf", picture(kind="PDF", pages=2))
    assert home.run("--source", "scan.pdf", "--dry-run") == []
    assert "Estimate: 3 calls" in home.out and "transcribing sources/scan.pdf, once" in home.out
    assert not (home.root / "workspaces/guide/sources").exists() and "OCR" not in home.err
    assert home.run("--source", "scan.pdf") == ["", *BOTH]
    assert [line for line in home.read("workspaces/guide/sources/scan.pdf.md").split("\n") if "[page" in line] == [
        "[page 1]",
        "[page 2]",
    ]


def test_a_mixed_pdf_keeps_its_real_text_and_a_blank_page_costs_nothing(home):
    home.write(SCAN, MIXED)
    home.scripts[""] = lambda asked, number: reading("Scanned.")
    assert home.run() == BOTH
    expected = "[page 1]\nTyped first.\n\n[page 2]\nScanned.\n\n[page 3 holds no text]\n\n[page 4]\nTyped last.\n"
    assert home.read(f"{SCAN}.md") == expected and home.sent[1].text.count("Typed first.") == 1
    seen = Image.open(io.BytesIO(images(home.sent[0])[0]))
    assert seen.height == limits.IMAGE_PIXELS - 1 and seen.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=9)


def test_real_text_on_a_scanned_page_is_kept_where_the_model_missed_it():
    text = "[page 1 may be a scan or a picture, and only this is text]\nYear  9\nCopy 41"
    assert with_pages(text, {1: "# Year 9"}) == "[page 1]\n# Year 9\nCopy 41"


def test_a_correction_stays_and_reaches_the_writer_as_a_diff(done):
    done.edit(TRANSCRIPT, "[illegible]", "in metres")
    assert calls_due() == 1 and done.run() == ["scribe"]
    assert "+Reading 1: $v = \\frac{d}{t}$ in metres" in done.sent[0].text and "in metres" in done.read(TRANSCRIPT)
    assert "Check it" not in done.err


def test_a_deleted_transcript_is_made_anew(done):
    (done.root / TRANSCRIPT).unlink()
    assert calls_due() == 2 and done.run() == BOTH and "Reading 2" in done.sent[1].text


def test_it_is_made_anew_even_if_no_writer_may_touch_what_was_made_from_it(done):
    done.write(P1_FILE, MINE)
    (done.root / TRANSCRIPT).unlink()
    assert calls_due() == 1 and done.run() == [""] and "Reading 2" in done.read(TRANSCRIPT)


def test_a_replaced_scan_is_read_again_and_the_same_words_redo_nothing(done):
    done.write(PHOTO, picture("blue"))
    assert calls_due() == 2 and done.run() == BOTH and "Reading 1" in "".join(done.history())
    done.write(PHOTO, picture("green"))
    done.scripts[""] = lambda asked, number: reading("Reading 2: $v = \\frac{d}{t}$ [illegible]")
    assert done.run() == [""]


def test_a_removed_scan_takes_its_transcript_with_it(done):
    (done.root / PHOTO).unlink()
    assert calls_due() == 1 and (done.root / TRANSCRIPT).exists()
    assert done.run() == ["scribe"] and not (done.root / TRANSCRIPT).exists()


def test_corrections_outlive_their_scan_with_a_warning(done):
    done.write(TRANSCRIPT, "Mine.\n")
    done.run()
    done.write(PHOTO, picture("blue"))
    assert done.run() == [] and "although sources/sheet.png has been replaced" in done.err
    done.write(TRANSCRIPT, "Mine, for the new one.\n")
    assert done.run() == ["scribe"] and "replaced" not in done.err
    (done.root / PHOTO).unlink()
    assert done.run() == [] and "although sources/sheet.png is gone" in done.err


def test_a_transcript_that_a_person_types_is_used_even_if_the_model_is_at_work(photo):
    photo.scripts[""] = lambda asked, number: photo.write(TRANSCRIPT, "Mine.\n") or reading("The model's.")
    photo.run()
    assert photo.read(TRANSCRIPT) == "Mine.\n" and "Mine." in photo.sent[1].text


def test_work_finished_from_the_picture_itself_stays_current_until_a_correction(photo):
    flow = ONE_STEP + "    - {gate: page-review, judges: [pages/p1.md], reads: [sources/]}\n"
    photo.write(FLOW, flow)
    assert photo.run() == ["critic", "scribe"] and images(photo.sent[0]) == [picture()]
    photo.write(FLOW, KEY + flow)
    assert calls_due() == 0 and photo.run() == []
    photo.write(FLOW, KEY + flow + "    - {step: more, agent: lister, reads: [sources/], writes: more.md}\n")
    assert calls_due() == 2 and photo.run() == ["", "lister"]
    photo.edit(TRANSCRIPT, "[illegible]", "in metres")
    assert photo.run() == ["critic", "lister", "scribe"]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Say("No.", stop="refusal"), "declined"),
        (Say('{"saw_picture": true, "alt": "", "text": "Half', stop="max_tokens"), "cut short"),
        (reading(" "), "text is empty"),
        (reading("A guess.", saw_picture=False), "no picture was shown"),
        (reading("$\frac{1}{2}$"), "backslash"),
        (Refuse(400, "invalid_request_error", "Images are not supported."), "Images are not supported"),
    ],
)
def test_a_reply_that_is_no_whole_transcript_stops_the_run_and_saves_none(photo, reply, why):
    photo.scripts[""] = lambda asked, number: reply
    assert "scribe" not in photo.run(exits=1) and not (photo.root / TRANSCRIPT).exists()
    assert f"{PHOTO} could not be transcribed" in photo.err and why in photo.err and "type its words" in photo.err


@pytest.mark.slow
def test_no_page_is_bought_twice_after_a_stop_or_a_crash(home, monkeypatch):
    home.write(SCAN, picture(kind="PDF", pages=2))
    stop = Refuse(400, "invalid_request_error", "Not now.")
    home.scripts[""] = lambda asked, number: stop if number == 2 else reading("Words.")
    assert home.run(exits=1) == ["", ""] and not (home.root / f"{SCAN}.md").exists()

    def crash(*arguments):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(scans, "write_atomic", crash)
        assert home.run(exits=1) == [""]
    assert home.run() == ["scribe"] and home.read(f"{SCAN}.md") == "[page 1]\nWords.\n\n[page 2]\nWords.\n"


@pytest.mark.slow
def test_a_killed_run_buys_only_the_page_that_was_on_its_way(home):
    home.write(SCAN, picture(kind="PDF", pages=2))

    def script(asked, number):
        if number == 2:
            wait_until(lambda: '"spent"' in home.read("workspaces/guide.record.jsonl"))
            home.processes[0].kill()
        return reading("Words.")

    home.scripts[""] = script
    with serving(home.answer) as url:
        assert home.start(url, "run", "guide", "--jobs", "1").wait() == -9
    assert home.run() == BOTH and home.read(f"{SCAN}.md") == "[page 1]\nWords.\n\n[page 2]\nWords.\n"


def test_the_budget_covers_it(photo):
    assert photo.run("--budget", "0", exits=4) == []


@pytest.mark.slow
def test_a_model_that_cannot_see_is_refused_a_picture_but_reads_a_pdfs_own_text(photo):
    photo.write("prompts/runtime/transcriber.md", "---\nmodel: tiny\ntools: []\n---\nTranscribe.\n")
    assert photo.run(exits=2) == [] and "the model 'tiny' cannot see" in photo.err
    (photo.root / PHOTO).unlink()
    photo.write(SCAN, MIXED)
    assert photo.run() == ["scribe"] and "has 1 scanned page, unread" in photo.err


def test_a_secret_is_not_transcribed(home):
    home.write("workspaces/guide/.env", picture())
    (home.root / PHOTO).parent.mkdir()
    (home.root / PHOTO).symlink_to("../.env")
    assert home.run() == ["scribe"] and images(home.sent[0]) == []


def test_a_scan_is_refused_if_it_is_too_long_or_the_workflow_transcribes_none(home):
    home.write("long.pdf", drawn_pdf("0 0 600 800 re 0 0 m 600 800 l f", pages=limits.SCANNED_PAGES + 1))
    assert home.run("--source", "long.pdf", exits=2) == [] and "has 51 scanned pages, and the limit is 50" in home.err
    home.write(FLOW, ONE_STEP)
    assert home.run("--source", "long.pdf", exits=2) == [] and "holds no text" in home.err


def test_a_step_for_each_source_takes_a_scan_and_its_transcript_as_one_item(photo):
    step = '{step: page, each: sources/*, agent: scribe, reads: ["{{ item.path }}"], writes: "pages/{{ item.id }}.md"}'
    photo.write(FLOW, f"{KEY}milestones:\n  m1:\n    - {step}\n")
    assert photo.run() == BOTH and "Reading 1" in photo.sent[1].text and photo.run() == []


@pytest.mark.slow
def test_a_revision_brings_the_transcript_of_its_source_and_undoing_takes_it_away(home):
    home.run()
    home.write("my sheet.png", picture())
    place = data({"reason": "There.", "brief_edits": [], "add_to_brief": "", "starts": [], "reaches": []})
    home.scripts[""] = lambda asked, number: reading("Words.") if images(asked) else place
    assert home.agents("revise", "guide", "Use it.", "--source", "my sheet.png", "--yes") == ["", *BOTH]
    assert (
        home.read("workspaces/guide/sources/my sheet.png.md") == "![A red sheet.](<sources/my sheet.png>)\n\nWords.\n"
    )
    assert home.run("--dry-run") == home.run() == [] and calls_due() == 0
    assert "sources/my sheet.png.md" in Workspace("guide").status().snapshot.record.owned
    home.agents("revise", "guide", "--undo")
    assert list((home.root / "workspaces/guide/sources").iterdir()) == [] and home.run() == []


@pytest.mark.slow
def test_a_batch_counts_and_transcribes_a_scan_for_each_workspace(home):
    home.write("scan.pdf", picture(kind="PDF", pages=2))
    home.write("briefs/a.md", "On knots.\n")
    command = ("batch", "guide", "briefs", "--source", "scan.pdf")
    assert home.agents(*command, "--dry-run") == [] and "3 calls" in home.out + home.err
    assert home.agents(*command) == ["", *BOTH] and home.agents(*command) == []


def test_the_page_asks_for_the_transcript_to_be_checked_and_lets_it_be_edited(done):
    site = Site(done.root)
    assert "sources/sheet.png.md is what a model read in sources/sheet.png" in site.open("w/guide/").reply.text
    assert "Reading 1" in site.open("w/guide/edit/sources/sheet.png.md").tree.findtext(".//textarea")


def test_a_phones_heic_photograph_is_refused_with_its_mend(home):
    home.write("IMG_1.HEIC", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    assert home.run("--source", "IMG_1.HEIC", exits=2) == []
    assert "is a picture in the HEIC format" in home.err and "export it as JPEG" in home.err


def as_dotx(raw):
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return pack(
            {name: archive.read(name).replace(b"document.main", b"template.main") for name in archive.namelist()}
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "make", "said"),
    [
        ("school.potx", slides, "[a slide theme, with no text]"),
        ("school.pptx", lambda: slides(""), "[a slide theme, with no text]"),
        ("school.dotx", lambda: as_dotx(word()), "[a Word template, with no text]"),
    ],
)
def test_an_empty_template_is_a_supporting_file_but_no_brief(home, name, make, said):
    home.write(name, make())
    home.run("--source", name)
    assert f'<file path="sources/{name}">\n{said}\n</file>' in home.sent[0].text
    assert home.run("--workspace", "other", "--brief", name, exits=2) == [] and "holds no text" in home.err


def test_a_large_drawing_is_shown_only_by_its_words(home):
    svg = '<svg><title>Cart &amp; ramp</title><path d="{}"/><text x="1"><tspan>2 m</tspan></text></svg>'
    home.write("workspaces/guide/sources/large.svg", svg.format("M 1 1 " * 1000))
    home.write("workspaces/guide/sources/small.svg", svg.format("M 2 2"))
    home.run()
    text = home.sent[0].text
    assert '<file path="sources/large.svg">\n[picture: Cart & ramp 2 m]\n</file>' in text and 'd="M 2 2"' in text
