"""The review page: what it shows, what it does, and what it refuses."""

import io
import json

import frontmatter
import pytest

from onetask import Workspace
from support import course
from support.documents import pdf, word
from support.home import P1_FILE, REPOSITORY, finding
from support.page import ORIGIN, TOKEN, Site
from support.wire import data, verdict

QUIZ, GATE = "units/u1/quiz.yaml", "w/course/gate/unit-closure-m3/u1"
MARKUP = (
    "<script>alert(1)</script><img src=x onerror=alert(1)> {{ 7*7 }} [a](javascript:alert(1)) ![b](http://x.test/b)"
)


@pytest.fixture
def site(home):
    return Site(home.root)


def comments(home, on):
    return [frontmatter.load(path) for path in sorted((home.root / "comments" / on).glob("*-ana.md"))]


@pytest.fixture
def paused(home):
    """At unit 1's gate, after three rounds in which the quiz's first key kept changing."""
    answers = ["Above", "In front", "Behind"]

    def script(asked, number):
        if course.target(asked) == QUIZ:
            quiz = course.quiz("u1")
            quiz["questions"][0]["answer"] = answers.pop()
            return data(quiz)
        if f"Judge: units/u1/task.md, {QUIZ}." in asked.text:
            return verdict(asked, 6 - len(answers), finding(QUIZ, "The key is wrong.", "critical"))
        return course.sound(asked)

    home.scripts[""] = script
    home.agents("run", "course", "Shadows.", "--milestone", "m3", exits=3)
    home.scripts[""] = course.sound
    return home


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        (f"/{TOKEN}/", {"Host": "127.0.0.1:8000"}, 200),
        (f"/{TOKEN}/", {"Host": "[::1]:8000"}, 200),
        ("/", {}, 403),
        ("/static/page.css", {}, 403),
        (f"/{TOKEN[:-1]}/", {}, 403),
        ("/é/", {}, 403),
        (f"/{TOKEN}/", {"Host": "rebound.test"}, 403),
        (f"/{TOKEN}/", {"Host": "127.0.0.1.rebound.test"}, 403),
        (f"/{TOKEN}/", {"Host": "192.0.2.7"}, 403),
        (f"/{TOKEN}/", {"Origin": "http://localhost:3000"}, 403),
    ],
)
def test_a_request_needs_the_token_and_a_name_of_this_machine(site, path, headers, status):
    reply = site.client.get(path, headers=headers)
    assert reply.status_code == status and reply.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert (TOKEN in reply.text) is (status == 200)


def test_a_change_must_come_from_the_page_itself(made, site):
    form = {"seen": site.open(GATE).all("//*[@id='decide']//input[@name='seen']/@value")[0], "do": "approve"}
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://other.test"}, {"Origin": "http://localhost:3000"}):
        assert site.client.post(f"/{TOKEN}/{GATE}", data=form, headers=headers).status_code == 403, headers
    assert not comments(made, "gates/course/unit-closure-m3/u1.md")
    assert site.client.post(f"/{TOKEN}/{GATE}", data=form, headers={"Origin": ORIGIN}).status_code == 303


@pytest.mark.slow
def test_no_path_leads_out(made, site, tmp_path):
    (tmp_path / "outside").mkdir()
    for name in ("secret.md", "brief.md"):
        (tmp_path / "outside" / name).write_text("The secret.")
    made.write("workspaces/course/.env", "The secret.")
    (made.root / "workspaces/course/link.md").symlink_to(tmp_path / "outside/secret.md")
    (made.root / "workspaces/course/folder").symlink_to(tmp_path / "outside")
    (made.root / "workspaces/linked").symlink_to(tmp_path / "outside")
    paths = ["../../../outside/secret.md", "..%2F..%2F..%2Foutside/secret.md", f"{tmp_path}/outside/secret.md"]
    paths += ["link.md", "folder/secret.md", ".env", "../course.record.jsonl", "brief.md%00"]
    asked = [f"w/course/{page}/{path}" for page in ("file", "edit", "picture", "version/1") for path in paths]
    for path in (*asked, "w/linked/file/secret.md", "w/../file/prompts/lister.md", "static/../app.py"):
        for method in ("GET", "POST"):
            form = {"do": "save", "text": "Mine."} if method == "POST" else None
            reply = site.client.open(
                f"/{TOKEN}/{path}", method=method, data=form, headers={"Origin": ORIGIN}, follow_redirects=True
            )
            assert reply.status_code in (400, 404, 405) and "The secret." not in reply.text, path
    assert (tmp_path / "outside/secret.md").read_text() == "The secret."


@pytest.mark.slow
def test_the_inbox_has_what_waits_in_every_workspace_and_looking_changes_nothing(made, site):
    made.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, needs_human=True)
    made.run(exits=3)
    made.write("workspaces/broken.record.jsonl", "{\n{\n")
    made.write("workspaces/broken/brief.md", "B.")
    before = {path: path.read_bytes() for path in made.root.rglob("*") if path.is_file()}
    inbox = site.open()
    assert inbox.all("//li[span='needs you']/@data-key") == ["page-review/p1", "final-sign-off"]
    assert "cannot open" in inbox.text and "broken.record.jsonl" in inbox.text
    assert "Version 1 by scribe p1." in inbox.follow("Page review: Knots").text
    for link in site.open("w/course/").all("//main//a/@href"):
        assert site.client.get(link).status_code == 200, link
    now = {path: path.read_bytes() for path in made.root.rglob("*") if path.is_file()}
    assert {path: raw for path, raw in now.items() if "seen" not in path.parts} == before


def test_a_gate_shows_files_as_they_are_read_with_findings_scores_and_changes(paused, site):
    gate = site.open(GATE)
    assert gate.all("//table[@class='wide']/thead//th") == [
        "Criterion",
        "Beginning",
        "Developing",
        "Proficient",
        "Advanced",
    ]
    [quiz] = gate.tree.xpath("//details[contains(summary/h2, 'Quiz 1')]")
    options = quiz.xpath(".//ol[@type='A']/li")[:3]
    as_they_are = ["".join(one.xpath(".//text()[not(ancestor::del)]")).strip() for one in options]
    assert as_they_are == ["Behind", "In front", "Above ◄"]
    assert "The key is wrong." in quiz.xpath(".//aside")[0].text_content()
    assert gate.all("//tfoot//strong") == ["4", "5", "6"]
    assert "In front" in " ".join(gate.all("//del")) and "Above" in " ".join(gate.all("//ins"))
    assert not any(key in gate.text for key in ("objective:", "strong_answer", "options:"))


def test_sending_back_and_approving_store_what_the_commands_store(paused, site):
    assert "Write a note first" in site.open(GATE).press("Send back", 400).text
    assert "Sent back with your note" in site.open(GATE).fill("Note", "Use\nlamps.").press("Send back").text
    [sent] = comments(paused, "gates/course/unit-closure-m3/u1.md")
    assert (sent["kind"], list(sent["files"]), sent.content) == ("rejection", [QUIZ], "Use\nlamps.")
    site.open(GATE).press("Approve")
    assert paused.gate("course/unit-closure-m3/u1")["status"] == "approved"
    assert len(paused.agents("run", "course", "--milestone", "m3")) == 1


@pytest.mark.parametrize(
    ("button", "meanwhile"),
    [("Send back", "edit"), *(("Approve", change) for change in ("edit", "decision", "comment", "brief"))],
)
def test_a_decision_on_a_stale_page_is_refused_and_its_note_kept(made, site, button, meanwhile):
    tab = site.open(GATE).fill("Note", "My <long> note.")
    if meanwhile == "edit":
        made.edit(f"workspaces/course/{QUIZ}", "Where", "Whither")
    elif meanwhile == "brief":
        made.edit("workspaces/course/brief.md", "torches", "lamps")
    else:
        about = "course/unit-closure-m3/u1" if meanwhile == "decision" else f"workspaces/course/{QUIZ}"
        made.agents("comment", about, "-m", "Look again.")
    again = tab.press(button, 409, file=QUIZ)
    assert "Nothing was done" in again.text and again.field("Note").value.strip() == "My <long> note."
    assert len(comments(made, "gates/course/unit-closure-m3/u1.md")) == (meanwhile == "decision")
    again.press(button)
    assert comments(made, "gates/course/unit-closure-m3/u1.md")[-1].content == "My <long> note."


def test_a_note_is_kept_even_if_its_gate_has_gone(made, site):
    tab = site.open(GATE).fill("Note", "My note.")
    (made.root / f"workspaces/course/{QUIZ}").unlink()
    assert tab.press("Approve", 400).field("What you typed").value.strip() == "My note."


def test_a_comment_reaches_the_writer_and_an_earlier_version_comes_back(home, site):
    home.run()
    first = site.open("w/guide/file/pages/p1.md").fill("Comment", "Name the rope.")
    tab = [first.press("Leave the comment") for _ in "twice"][-1]
    assert tab.text.count("has not reached the writer yet") == 1
    home.run()
    assert "Name the rope." in home.asked("scribe p1")[-1].text
    tab.fill("Comment", "Late.").press("Leave the comment", 409)
    earlier = site.open("w/guide/file/pages/p1.md").follow("Version 1")
    assert (earlier.all("//del"), earlier.all("//ins")) == (["2"], ["1"])
    home.edit(P1_FILE, "Version 2", "Mine")
    earlier.press("Restore", 409).press("Restore")
    assert "Version 1" in home.read(P1_FILE) and any("Mine" in text for text in home.history())


def test_a_file_that_fails_its_checks_holds_back_approval_until_it_is_let_stand(made, site):
    made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "title: TBD")
    refusal = site.open(GATE).press("Approve", 400).all("//*[@role='alert']")[0]
    assert "cannot be approved while its files fail" in refusal and "agents" not in refusal
    site.open(f"w/course/file/{QUIZ}").fill("Comment", "It is a joke.").press("Let it stand")
    site.open(GATE).press("Approve")
    assert made.gate("course/unit-closure-m3/u1")["status"] == "approved"


def test_a_file_that_has_lost_its_shape_is_still_shown(made, site):
    for text in ("questions: 7\n", "questions: [unclosed\n", "- 1\n", "7\n", ""):
        made.write(f"workspaces/course/{QUIZ}", text)
        for page in ("", "w/course/", GATE, f"w/course/file/{QUIZ}", f"w/course/edit/{QUIZ}"):
            assert "check" in site.open(page).text or page in ("", "w/course/")


@pytest.mark.slow
def test_whatever_a_model_or_a_person_wrote_stays_text(home, site):
    def marked(value, key=""):
        if isinstance(value, dict | list):
            return (
                {k: marked(v, k) for k, v in value.items()}
                if isinstance(value, dict)
                else [marked(v, key) for v in value]
            )
        is_free = isinstance(value, str) and (" " in value or key in ("title", "options", "answer", "criterion"))
        return f"{value} {MARKUP}"[:120] if key == "title" else f"{value}\n\n{MARKUP}" if is_free else value

    def script(asked, number):
        if path := course.target(asked):
            return data(marked(course.content(path)))
        if "scores" not in asked.schema["properties"]:
            return course.sound(asked)
        named = asked.text.rpartition("Judge: ")[2].split(",")[0].split()[0].rstrip(".")
        return verdict(asked, 9, finding(named, MARKUP, "minor"), summary=MARKUP)

    home.scripts[""] = script
    workflow = "prompts/workflows/course.yaml"  # Its `renders` check would refuse the picture before any page shows it.
    home.write(workflow, (REPOSITORY / workflow).read_text().replace("- renders: true", "- links: true"))
    home.agents("run", "course", MARKUP, exits=3)
    home.agents("approve", "course/final-sign-off", "-m", MARKUP)
    home.agents("comment", f"workspaces/course/{QUIZ}", "-m", MARKUP)
    links = [
        link.removeprefix(f"/{TOKEN}/")
        for link in site.open("w/course/").all("//main//a/@href")
        if not any(one in link for one in ("/export/", "/manage"))
    ]
    for path in {"", *links, *(link.replace("/file/", "/edit/") for link in links)}:
        tab = site.open(path)
        assert all(one.get("src", "").startswith(f"/{TOKEN}/static/") for one in tab.tree.xpath("//script")), path
        assert not tab.all("//img | //*[@onerror]"), path
        assert all(link.startswith((f"/{TOKEN}/", "#")) for link in tab.all("//@href")), path
        assert "<script>alert(1)</script>" in tab.text, path


def new(site, **more):
    return site.open("new").fill("Short name", "Light & shade").fill("Brief", "For year 5.").press("Start", **more)


def test_work_starts_from_a_typed_brief_and_uploaded_files(home, site):
    files = {
        "brief_file": (io.BytesIO(word("Shadows.")), "b.docx"),
        "sources": (io.BytesIO(pdf("SC.5.1")), "../../s.pdf"),
    }
    new(site, review="on", budget="2,50", **files)
    assert home.read("workspaces/light-shade/brief.md") == "Shadows.\n\nFor year 5.\n"
    assert (home.root / "workspaces/light-shade/sources/s.pdf").is_file()
    home.agents("status", "light-shade", "--json")
    assert json.loads(home.out)["budget"] == 2.5 and site.runs.asked == [("light-shade", {"review": True})]
    assert "is taken" in new(site, status=400).text


def test_the_reviewers_model_is_one_of_the_further_choices(home, site):
    tab = site.open("new").fill("Short name", "Light").fill("Brief", "For year 5.").fill("Reviewers", "opus")
    assert tab.all("//details//input/@name") == ["model", "option-judge_model"] and "Judge model" not in tab.text
    tab.press("Start")
    assert Workspace("light").status().snapshot.settings.options["judge_model"] == "opus"


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ({"budget": "1,000"}, "a number of dollars"),
        ({"budget": "nan"}, "a number of dollars"),
        ({"name": "../"}, "Give it a short name"),
        ({"model": "sonet"}, "sonnet"),
        ({"option-judge_model": "sonet"}, "sonnet"),
        ({"sources": (io.BytesIO(pdf("")), "scan.pdf")}, "scan.pdf: holds no text"),
        ({}, "Give your key"),
    ],
)
def test_a_start_that_is_refused_makes_nothing_and_keeps_the_brief(home, site, monkeypatch, more, complaint):
    if not more:
        monkeypatch.delenv("ANTHROPIC_API_KEY")
    tab = new(site, status=400, **more)
    assert complaint in tab.all("//*[@role='alert']")[0] and tab.field("Brief").value.strip() == "For year 5."
    assert [path.name for path in (home.root / "workspaces").iterdir()] == ["guide"] and not site.runs.asked


def test_going_on_asks_before_much_finished_work_is_redone(made, site):
    made.agents("comment", "workspaces/course/syllabus.md", "-m", "Shorter.")
    tab = site.open("w/course/")
    assert "Going on should cost from $0.0" in tab.text
    made.edit("workspaces/course/brief.md", "torches", "lamps")
    again = tab.fill("Spending limit", "3").press("Go on with the run", 409)
    assert "This may redo finished work" in again.text and not site.runs.asked
    again.press("Go on, but keep")
    assert site.runs.asked == [("course", {"milestone": "m5", "budget": 3.0, "keep": True})]


def test_agreeing_to_redo_some_work_is_no_agreement_to_redo_more(made, site):
    made.edit(f"workspaces/course/{QUIZ}", "Where", "Whither")
    tab = site.open("w/course/")
    assert "This may redo finished work" in tab.text
    made.edit("workspaces/course/brief.md", "torches", "lamps")
    tab.press("Go on with the run", 409).press("Go on with the run")
    assert len(site.runs.asked) == 1


def test_pausing_after_each_milestone_is_remembered(home, site):
    home.run("--review", exits=3)
    assert "Stage 1 of 2 is done" in site.open().text
    site.open("w/guide/").press("Go on with the run")
    assert site.runs.asked == [("guide", {"milestone": "m2", "review": True})]
    home.agents("comment", "workspaces/guide/pages.yaml", "-m", "Again.")
    home.run("--milestone", "m1")
    assert not site.open("w/guide/").all("//input[@name='review']/@checked")


def test_stale_files_can_be_taken_as_still_right(home, site):
    home.run("--budget", "9")
    home.edit(P1_FILE, "Version 1", "Mine")
    home.edit("workspaces/guide/brief.md", "\n", " Again.\n")
    home.run()
    tab = site.open("w/guide/")
    home.edit("workspaces/guide/brief.md", "Again", "Once more")
    refused = tab.press("They are still right", 409)
    assert not site.runs.asked
    home.run()
    site.open("w/guide/").press("They are still right")
    assert "changed after you opened this page" in refused.text
    assert site.runs.asked == [("guide", {"milestone": "m2", "keep": True})]
    assert home.run("--keep") == [] and "Nothing waits for you" in site.open().text


def test_a_supporting_file_is_removed_and_a_copy_kept(made, site):
    made.write("workspaces/course/sources/old.txt", "Old standards.")
    site.open("w/course/").follow("old.txt").press("Remove")
    assert not (made.root / "workspaces/course/sources/old.txt").exists() and "Old standards." in made.history()


def test_slides_are_offered_once_the_course_has_them(made, site):
    assert "Slides" not in site.open("w/course/export/").all("//*[@id='downloads']//th")
    made.agents("run", "course", "--slides", exits=3)
    assert "Slides" in site.open("w/course/export/").all("//*[@id='downloads']//th")
    assert site.client.get(f"/{TOKEN}/w/course/export/teacher/pptx").status_code == 200
