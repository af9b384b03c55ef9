"""`agents evolve`: what counts as pressure, what a draft is made from, and what a person can do with it."""

import json

import pytest

from onetask.lab.evolve.agents import redact
from support.evals import mark_in
from support.home import FLOW, KEY, P1, P1_FILE, failing, first, page, pages
from support.improve import skill
from support.page import Site
from support.wire import Say, together, use

DRAFT, LIVE = "evolve/guide-page", "prompts/skills/guide-page"


@pytest.fixture
def struggled(shop):
    shop.home.scripts["scribe"] = first(Say("No heading."))
    shop.home.run()
    return shop


def ranking(home):
    home.agents("evolve", "--dry-run")
    assert home.sent == []
    return home.out.split("\n")[0].strip()


def test_a_smooth_history_yields_nothing_however_large(shop):
    home = shop.home
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
    home.scripts["lister"] = lambda asked, number: pages(*(f"p{n}" for n in range(20)))
    home.scripts["scribe"] = lambda asked, number: (
        Say("Bad.") if asked.who[-2:] in ("p1", "p2") and number == 1 else page("Long. " * 900)
    )
    home.run(exits=3)
    home.agents("approve", "guide/whole-review")
    home.agents("evolve")
    assert "0.10  guide/page: 2 failed checks in 20 pieces" in home.out
    assert "No step has struggled" in home.out and home.sent == [] and not (home.root / "evolve").exists()


def test_each_kind_of_trouble_is_pressure_on_the_writer(shop):
    home = shop.home
    home.scripts["critic p1"] = failing
    home.run(exits=3)
    assert ranking(home) == "2.50  guide/page: 1 rejection, 1 pause in 2 pieces of work  stands out"
    home.agents("reject", P1, "-m", "Use a bowline.")
    home.write(P1_FILE, "No heading, by a person.\n")
    assert "2 corrections" in ranking(home)
    home.agents("evolve")
    record = home.read(f"{DRAFT}/CANDIDATE.md")
    for fact in (
        "Complaint 1.",
        "Complaint 2.",
        "Use a bowline.",
        "+No heading, by a person.",
        "Version 1 by scribe p1",
    ):
        assert fact in record and fact in shop.asked("draft")[0].text


@pytest.mark.parametrize(("good", "stands_out"), [(0, True), (30, False)])
def test_tool_errors_count_by_their_share_of_the_calls(shop, step, good, stands_out):
    reads = [use("Read", file_path=path) for path in ["lost.md"] * 2 + ["brief.md"] * good]
    step(together(*reads), use("Write", file_path="site/a.md", content="A."), header="tools: Read, Write")
    assert "2 tool errors" in (said := ranking(shop.home)) and ("stands out" in said) == stands_out


def test_a_draft_waits_and_once_promoted_reaches_later_runs_of_its_step(struggled):
    shop, home = struggled, struggled.home
    shop.replies["draft"] = [
        skill(references=[{"name": "../An Example", "text": "EXAMPLE"}]),
        skill("### New\n\nSECOND"),
    ]
    home.agents("evolve")
    assert "## When not to\n\nFor a list." in home.read(f"{DRAFT}/SKILL.md") and not (home.root / LIVE).exists()
    home.agents("evolve")
    assert home.sent == [] and "agents evolve promote guide-page" in home.out
    home.agents("status", "--json")
    assert [one["name"] for one in json.loads(home.out)["reviews"]] == ["guide-page"]
    home.run("--redo", "page/p1")
    assert "LESSON" not in home.sent[0].system

    home.edit(f"{DRAFT}/SKILL.md", "LESSON", "MY LESSON")
    home.write(f"{DRAFT}/checklist.txt", "Mine.")
    home.agents("evolve", "promote", "guide-page")
    assert sorted(path.name for path in (home.root / LIVE).rglob("*.md")) == ["SKILL.md", "an-example.md"]
    assert sorted(path.name for path in (home.root / LIVE).iterdir()) == ["SKILL.md", "checklist.txt", "references"]
    home.agents("check")
    assert "warning" not in home.err and home.run() == []
    home.run("--workspace", "next", "Other knots.")
    assert {one.who for one in home.sent if "MY LESSON" in one.system and "EXAMPLE" in one.system} == {
        "scribe p1",
        "scribe p2",
    }
    home.agents("evolve")
    assert home.sent == []

    home.write(f"{LIVE}/references/mine.md", "House style.")
    for item in ("p1", "p2"):
        home.agents("comment", f"workspaces/next/pages/{item}.md", "-m", "Too thin.")
    home.agents("evolve")
    assert "MY LESSON" in home.sent[0].text and "No heading." not in home.sent[0].text
    home.agents("evolve", "promote", "guide-page")
    assert "SECOND" in home.read(f"{LIVE}/SKILL.md") and [one.name for one in (home.root / LIVE).glob("*/*")] == [
        "mine.md"
    ]
    home.agents("evolve", "deprecate", "guide-page", "-m", "No longer needed.")
    assert not (home.root / LIVE).exists()
    home.agents("improve", "--rollback", "guide-page", "1")
    assert "MY LESSON" in home.read(f"{LIVE}/SKILL.md")
    lineage = [
        row.split(": ")[1].split(" by ")[0] for row in home.read("evolve/CHANGELOG.md").split("\n") if row[:1] == "-"
    ]
    assert lineage == [
        "no skill to version 1, promoted",
        "version 2 to version 3, promoted",
        "version 3 to no skill, deprecated",
        "no skill to version 1, rolled back",
    ]


@pytest.mark.parametrize("declines", [True, False])
def test_what_was_declined_or_discarded_is_not_bought_again(struggled, declines):
    home = struggled.home
    struggled.replies["draft"] = [skill("") if declines else skill()]
    home.agents("evolve")
    home.agents("evolve", "discard", "guide-page", exits=2 if declines else 0)
    home.agents("evolve", "promote", "guide-page", exits=2)
    home.agents("evolve")
    home.agents("status")
    assert len(struggled.asked("draft")) == 1 and "evolve/" not in home.out
    struggled.replies["draft"] = [skill()]
    home.agents("evolve", "--again")
    assert "a drafted skill waits" in home.out


def test_a_skill_that_no_longer_names_its_step_is_warned_of(struggled):
    home = struggled.home
    home.agents("evolve")
    home.edit(f"{DRAFT}/SKILL.md", "guide/page", "guide/pgae")
    home.agents("evolve", "promote", "guide-page")
    assert "will not be given the skill" in home.out
    home.agents("check")
    assert "Did you mean 'guide/page'?" in home.err


def test_the_page_shows_a_draft_as_text_and_promotes_only_what_was_seen(struggled):
    home = struggled.home
    struggled.replies["draft"] = [skill("<script>alert(1)</script> See `lost.md`.")]
    home.agents("evolve")
    tab = Site(home.root).open().follow("guide-page")
    assert "<script>alert(1)</script>" in tab.text and "1 contradicted" in tab.text and not tab.all("//main//script")
    home.edit(f"{DRAFT}/SKILL.md", "See", "Read")
    tab.press("Promote", 409).press("Promote")
    assert "Read" in home.read(f"{LIVE}/SKILL.md") and "Nothing waits" in Site(home.root).open().text


def test_a_skills_name_means_its_open_change_and_not_its_draft(struggled):
    home = struggled.home
    home.agents("evolve")
    home.agents("evolve", "promote", "guide-page")
    home.agents("improve", "guide-page", "Better.", exits=3)
    home.agents("evolve", "--again")
    home.agents("improve", "guide-page", "--promote", exits=2)
    assert "guide-page-1 has no candidate" in home.err


def test_a_skill_that_appeared_meanwhile_is_not_overwritten(struggled):
    struggled.home.agents("evolve")
    struggled.home.write(f"{LIVE}/SKILL.md", "Mine.")
    struggled.home.agents("evolve", "promote", "guide-page", exits=2)
    assert struggled.home.read(f"{LIVE}/SKILL.md") == "Mine."


@pytest.mark.parametrize(("mark", "outcome"), [(8, "PROMOTE"), (4, "REJECT")])
def test_a_draft_can_be_tried_on_cases_that_its_drafter_never_saw(struggled, mark, outcome):
    shop, home = struggled, struggled.home
    shop.replies["draft"] = [skill(f"MARK={mark}")]
    home.agents("evolve")
    home.scripts["scribe"] = lambda asked, number: page(f"MARK={mark_in(asked.system)}")
    home.scripts["lister"] = lambda asked, number: pages(*"abcde")
    home.run("--workspace", "next", "Other knots.")
    home.agents("evolve", "try", "guide-page", "--repeats", "1", exits=3)
    assert home.sent == [] and "0 triggering, 5 for validation" in home.out
    home.agents("evolve", "try", "guide-page", "--confirm", exits=3)
    assert shop.last("tried")["outcome"] == outcome and not {"scribe p1", "scribe p2"} & {one.who for one in home.sent}
    home.edit(f"{DRAFT}/SKILL.md", "MARK", "Mark")
    assert Site(home.root).open("review/guide-page").all("//button")[0] == "Promote without evidence"
    home.agents("evolve", "promote", "guide-page", exits=2)
    home.edit(f"{DRAFT}/SKILL.md", "Mark", "MARK")
    home.agents("evolve", "promote", "guide-page", exits=0 if outcome == "PROMOTE" else 2)
    if outcome == "REJECT":
        home.edit(f"{DRAFT}/SKILL.md", "MARK", "Mark")
        home.agents("evolve", "try", "guide-page", exits=3)  # a second look, for which five cases are too few
        home.edit(f"{DRAFT}/SKILL.md", "Mark", "MARK")
        home.agents("evolve", "try", "guide-page", exits=3)
        assert home.sent == [] and "guide-page: REJECT" in home.out
        home.agents("evolve", "promote", "guide-page", exits=2)
        home.agents("evolve", "promote", "guide-page", "--anyway")
    assert f"its trial said {outcome}" in home.read("evolve/CHANGELOG.md")


CLAIMS = {
    "Read `outline.yaml`, `units/<id>/plan.md`, `plan.md` and `sources/`.": None,
    "Read `units/u1/syllabus.yaml`.": "nowhere in the project",
    "Read `handout.md`.": "nowhere in the project",
    "See [the table](references/table.md).": "nowhere in the project",
    "The key is in docs/keys.md, and/or elsewhere.": "nowhere in the project",
    "Type `agents run course --milestone m3 --draft`.": None,
    "Type `agents rerun course`.": "no such command",
    "Type `agents run course --milestones m3`.": "the nearest is --milestone",
    "Add `--strict`.": "names it",
    "```sh\nmake spell\n```": "no Makefile has that target",
    "```console\n$ nosuchprogram -x\nits output\n```": "not on this machine's PATH",
    "Run `python3 tools/sum.py --total`.": "has no shell",
    "Run `python3 tools/sum.py --all`.": "tools/sum.py never names it",
    "Fill `questions[].answer`, `minutes: 10` and `objectives.id`.": None,
    "Fill `correct_answer`.": "have no `correct_answer`",
    "Fill `questions.choices`.": "have no `choices`",
    "Write `minutes: ten`.": "minutes",
    "```yaml\n- question: Why?\n  options: [a, b]\n```": None,
    '```json\n{"question": "Why?", "options": {"a": "b"}}\n```': "options",
    "```yaml\nquestion: Why?\nhint: Because.\n```": "hint",
}


def test_the_validator_names_what_the_project_contradicts_and_blocks_nothing(stored_example, shop):
    home = stored_example
    home.write("tools/sum.py", "parser.add_argument('--total')")
    home.agents("evolve", "--step", "course/quiz", "--dry-run")
    for unit in ("u1", "u2"):
        home.agents("comment", f"workspaces/example/units/{unit}/quiz.yaml", "-m", "Too easy.")
    shop.replies["draft"] = [skill("\n\n".join(CLAIMS))]
    home.agents("evolve", "--step", "course/quiz")
    text, said = (home.read(f"evolve/course-quiz/{name}.md") for name in ("SKILL", "VALIDATION"))
    contradicted = said.partition("## Not contradicted")[0].replace("\\", "").split("\n")
    for claim, objection in CLAIMS.items():
        start = text[: text.index(claim)].count("\n") + 1
        rows = " ".join(
            row for row in contradicted for n in range(claim.count("\n") + 1) if f"SKILL.md:{start + n}," in row
        )
        assert objection in rows if objection else not rows, (claim, rows)
    home.agents("evolve", "promote", "course-quiz")
    assert "the project contradicts" in home.out


def test_secrets_reach_neither_the_record_nor_the_drafter(shop):
    home = shop.home
    home.scripts["scribe"] = first(Say(f"No heading. {KEY} in {home.root}/x ```"))
    home.run()
    home.agents("evolve")
    for text in (home.read(f"{DRAFT}/CANDIDATE.md"), shop.asked("draft")[0].text):
        assert "No heading. [REDACTED] in x ```" in text and KEY not in text


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("x {} y", "sk-ant-api03-" + "aB3" * 12),
        ("x {} y", "AKIA" + "A1" * 8),
        ("x {} y", "ghp_" + "a1" * 18),
        ("x {} y", ".".join(["eyJ" + "a" * 12, "b" * 12, "c" * 12])),
        ("postgres://ana:{}@db/x", "p@ss!word"),
        ("Authorization: Bearer {}", "abc123" * 4),
        ('{{"api_key": "{}"}}', "plainwords"),
        ('{{\\"password\\": \\"{}\\"}}', "plainwords"),
        ("password: {}", "hunter22x"),
        ("db_password={}", "swordfish"),
        ('PASSWORD = "{}"', "my pass 123"),
        ("Authorization: Token {}", "9944b09199c62bcf"),
        ("export DB_PASSWORD={}", "hunter"),
        ("a\n{}\nb", "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE\n\nabc\n-----END RSA " + "PRIVATE KEY-----"),
    ],
)
def test_a_secret_is_redacted_and_what_is_around_it_stays(tmp_path, form, secret):
    assert redact(form.format(secret), tmp_path) == form.format("[REDACTED]")


def test_ordinary_words_and_digests_are_no_secrets(tmp_path):
    text = "The answer key: 3/4. A token: counter. The secret: patience."
    text += ' {"digest": "35c384888e0b278f", "input_tokens": 12345678}'
    text += " APPROPRIATE task-specific-rubric-criteria at 10.1.2.3, https://example.org/a:b"
    assert redact(text, tmp_path) == text


def test_a_damaged_ledger_hides_no_workspace_and_no_agent_can_write_it(struggled, calls):
    home = struggled.home
    home.agents("evolve")
    before = home.read("evolve/ledger.jsonl")
    outcomes = calls(
        use("Write", file_path="evolve/ledger.jsonl", content=""), use("Bash", command=": > evolve/ledger.jsonl")
    )
    assert [one[0] for one in outcomes] == ["!", "!"] and home.read("evolve/ledger.jsonl") == before
    home.write("evolve/ledger.jsonl", before + '{"kind": "promoted"}\n')
    home.agents("status", exits=2)
    assert "evolve/ledger.jsonl:2" in home.err and "guide" in home.out and "damaged" in Site(home.root).open().text
