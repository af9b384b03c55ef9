"""Mistakes are placed and explained before a call is paid for; odd encodings are no mistake; excess is refused."""

import codecs
import re

import pytest

from onetask.library import Library
from onetask.project import limits
from support.home import FLOW, P1, P1_FILE, in_turn, pages
from support.wire import Say

SCHEMA, CRITIC = "prompts/schemas/pages.yaml", "prompts/gates/page-review.md"
ENCODINGS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize(
    ("file", "old", "new", "advice"),
    [
        (FLOW, "agent: scribe", "agent: scirbe", "Did you mean 'scribe'?"),
        (FLOW, "agent: scribe", "agnet: scribe", "Did you mean 'agent'?"),
        (FLOW, "gate: whole-review", "gate: whole-reveiw", "Did you mean 'gates/whole-review'?"),
        (FLOW, "schemas/pages.yaml", "schemas/page.yaml", "Did you mean 'schemas/pages.yaml'?"),
        (FLOW, "rounds: 2", "rounds: 0", "at least 1"),
        (FLOW, "rounds: 2", "human: allways", "Did you mean 'always'?"),
        (FLOW, "rounds: 2", "rounds: [2", "brackets"),
        (FLOW, "      rounds: 2", "\trounds: 2", "not tabs"),
        (FLOW, "milestones:", "```yaml\nmilestones:", "code fence"),
        (FLOW, "gate: whole-review", "gate: whole-review: \xa0", "non-breaking space"),
        (FLOW, "rounds: 2", "task: again", "Keep one"),
        (FLOW, "sections: [Steps]", "section: [Steps]", "Did you mean 'sections'?"),
        (FLOW, "sections: [Steps]", "forbid: ['(']", "backslash"),
        (FLOW, "sections: [Steps]", "cover: {field: a, all: 'pages.yaml#page'}", "Did you mean 'pages'?"),
        (
            FLOW,
            "schema: schemas/pages.yaml",
            "checks: [unique: pages.di]\n      schema: schemas/pages.yaml",
            "id, title",
        ),
        (FLOW, "sections: [Steps]", "'{{ item.id }} wc'", "a set of keys"),
        (FLOW, "sections: [Steps]", "run: [wc, '{{ item.id }}']", "must be text"),
        (FLOW, "sections: [Steps]", "length: {min: 9, max: 1}", "nothing can pass"),
        (FLOW, "sections: [Steps]", "sections: '{{ item.title | length }}'", "must be a list"),
        (SCHEMA, "maxLength: 200", "maxLength: 2, minLength: 3", "nothing can fit"),
        (SCHEMA, "type: array", "size: {type: integer}\n    type: array", "under 'properties'"),
        (SCHEMA, "{type: string}", "{type: [string, null]}", "in quotes"),
        (SCHEMA, "required: [pages]", "$defs: {a: {$ref: '#/$defs/b'}, b: {$ref: '#/$defs/a'}}", "leads nowhere"),
        (FLOW, "on {{ item.title }}", "after {{ previous.id }}", "if previous"),
        (FLOW, "item.title", "item.titel", "Did you mean 'title'?"),
        (FLOW, "item.title", "itme.title", "Did you mean 'item'?"),
        (FLOW, "item.title }}", "item.title", "Close each"),
        (FLOW, '"ITEM={{ item.id }}"', "{{ item.id }}", "Put quotes"),
        (FLOW, "pages.yaml#pages", "pages.yaml#pagse", "Did you mean 'pages'?"),
        (FLOW, "pages.yaml#pages", "pages.yaml", "FILE#LIST"),
        (FLOW, "reads: [pages.yaml]", "reads: [page.yaml]", "Did you mean 'pages.yaml'?"),
        (FLOW, "reads: [pages.yaml]", "reads: ['{{ item.id }}']", "Only an entry with 'each'"),
        (FLOW, "reads: [pages.yaml]", "reads: [../other/brief.md]", "inside"),
        (FLOW, 'judges: ["pages/*.md"]', 'judges: ["page/*.md"]', "Did you mean"),
        (FLOW, '"pages/{{ item.id }}.md"', "page.md", "Put {{ item.id }} in the path"),
        (FLOW, "writes: pages.yaml", "writes: [pages.yaml, b.yaml]", "Write tool"),
        (FLOW, "step: page", "step: list", "its own"),
        (SCHEMA, "type: array", "type: arary", "Did you mean 'array'?"),
        (SCHEMA, "maxLength", "maxLenght", "Did you mean 'maxLength'?"),
        (SCHEMA, "[id, title]", "[id, titel]", "Did you mean 'title'?"),
        (SCHEMA, "{type: string}", "{$ref: 'http://127.0.0.1:9/a'}", "#/$defs/NAME"),
        (CRITIC, "It helps.}", "It helps., wieght: 2}", "Did you mean 'weight'?"),
        (CRITIC, "It helps.}", "It helps.", "brackets"),
        (CRITIC, "criteria:", "threshold: 70\ncriteria:", "at most 10"),
        ("prompts/scribe.md", "tools: []", "model: sonet\ntools: []", "Did you mean 'sonnet'?"),
        ("prompts/scribe.md", "tools: []", "max_tokens: lots", "whole number"),
        ("prompts/scribe.md", "tools: []", "extends: scribe", "leads back"),
    ],
)
def test_a_mistake_is_given_its_file_line_and_mend_before_any_call(home, monkeypatch, file, old, new, advice):
    monkeypatch.setattr(Library, "workflow_names", lambda library: ["guide"])  # Other tests check the built-in ones.
    line = home.read(file).partition(old)[0].count("\n") + 1
    home.edit(file, old, new)
    for command in (["check"], ["run", "guide"]):
        assert home.agents(*command, exits=2) == []
        assert re.search(rf"{file}:{line}: .*{re.escape(advice)}", home.err), home.err


def test_a_mistake_in_a_prompts_template_is_placed_on_its_line(home):
    home.write("prompts/scribe.md", "---\ninputs: {tone: plain}\n---\n\nOne.\nBe {{ tnoe }}.")
    home.run(exits=2)
    assert "prompts/scribe.md:6: " in home.err and "Did you mean 'tone'?" in home.err


def test_a_file_that_nobody_writes_is_missed_before_any_call(home):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [house-style.md]")
    home.agents("check")
    assert home.run(exits=2) == []
    home.write("workspaces/guide/house-style.md", "Short words.")
    home.run()


def test_one_bad_prompt_disables_no_neighbour_and_check_reports_all(home):
    home.write("prompts/one.md", "---\nmax_tokens: [\n---\n")
    home.write("prompts/two.md", b"\x00\x01\x02\xff\x00\x00")
    home.write("prompts/workflows/other.yaml", "milestones: 3")
    home.run()
    home.agents("show", "one", "scribe", exits=2)
    assert "ROLE=scribe" in home.out
    home.agents("check", exits=2)
    assert all(name in home.err for name in ("one.md:2", "two.md", "other.yaml:1"))


def test_a_key_that_looks_like_a_slip_is_a_warning(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: [Raed]\nmax_token: 5\nmine: 1")
    home.agents("check")
    assert "Did you mean 'max_tokens'?" in home.err and "Did you mean 'Read'?" in home.err and "mine" not in home.err


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_a_file_reads_the_same_however_it_was_saved(home, encode):
    brief = "Nœuds — “très” solides, 5 €.\nA second line.\n"
    home.write("given.txt", encode(brief))
    home.scripts["lister"] = lambda asked, number: pages("p1", title="Écoute")
    home.run("--brief", "given.txt", "--workspace", "w")
    assert brief.strip() in home.sent[0].text
    for path in ("workspaces/w/brief.md", "workspaces/w/pages.yaml", "workspaces/w/pages/p1.md", FLOW, CRITIC, SCHEMA):
        home.write(path, encode(home.read(path)))
    assert home.run("--workspace", "w", brief) == []


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["A guide to bees."], "--workspace NAME"),
        (["  ", "--workspace", "new"], "is empty"),
        (["--workspace", "new"], "There is no brief"),
        (["notes.md", "--workspace", "new"], "--brief notes.md"),
        (["two", "words", "--workspace", "new"], "in quotes"),
        (["--brief", "none.txt", "--workspace", "new"], "none.txt: cannot be read"),
        (["--brief", "brief.docx", "--workspace", "new"], "plain text"),
        (["x", "--workspace", "../new"], "cannot name a workspace"),
        (["--budget", "nan"], "0 or more"),
        (["--model", "gpt-9"], "openai:NAME"),
    ],
)
def test_a_bad_brief_or_flag_changes_nothing(home, arguments, advice):
    home.write("brief.docx", b"PK\x03\x04 zipped")
    assert home.run(*arguments, exits=2) == []
    assert advice in home.err and home.read("workspaces/guide/brief.md") == "A guide to knots.\n"
    assert [path.name for path in (home.root / "workspaces").iterdir()] == ["guide"]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * (limits.FILE_BYTES + 1), "10 MB"),
        ("a: " + "[" * 100_000, "50 levels of nesting"),
        ("a: &a 1\nb: [" + "*a, " * 1001 + "]", "1,000 aliases"),
        (BOMB, "200,000 values"),
        ("a: &a [*a]", "200,000 values"),
        ("a: [" + "1, " * 10_001 + "]", "10,000 items"),
    ],
    ids=["size", "nesting", "aliases", "bomb", "cycle", "items"],
)
def test_excess_is_refused_with_its_limit(home, text, limit):
    home.write(FLOW, text)
    home.run(exits=2)
    assert limit in home.err


def test_too_many_items_are_a_failed_check_and_not_a_thousand_calls(home):
    home.scripts["lister"] = lambda asked, number: pages(*(f"p{n}" for n in range(1001)))
    assert home.run(exits=3) == ["lister"] * 3
    assert "more than 1,000 items" in home.out


@pytest.mark.parametrize(
    ("file", "old", "new", "advice"),
    [
        ("workspaces/guide.record.jsonl", "\n", "\nnot JSON\n", "record.jsonl:2: this line is damaged"),
        ("workspaces/guide.record.jsonl", '"format":1', '"format":2', "Upgrade onetask"),
        (f"comments/gates/{P1}.md/001-judge.md", "format: 1", "format: 2", "Upgrade onetask"),
        (f"comments/gates/{P1}.md/001-judge.md", "scores:", "scores: [", "001-judge.md:1: its frontmatter is damaged"),
    ],
)
def test_a_damaged_or_newer_stored_file_is_named_and_nothing_is_redone(home, file, old, new, advice):
    home.run()
    home.edit(file, old, new)
    assert home.run(exits=2) == []
    assert advice in home.err


def test_any_markdown_dropped_among_the_comments_is_a_note(home):
    home.run()
    home.write(f"comments/{P1_FILE}/From Ben.MD", "---\nShorter: s'il vous plaît [\n".encode("utf-16"))
    home.write(f"comments/{P1_FILE}/empty.md", "")
    assert "scribe p1" in home.run()
    assert "s'il vous plaît" in home.sent[0].text


OPEN_PARTS = "title: {type: string}\n        meta: {}\n        note: {anyOf: [{type: string}, {type: 'null'}]}"


def test_an_open_part_of_a_schema_hides_no_slip_about_the_rest(home):
    home.edit(SCHEMA, "title: {type: string, maxLength: 200}", OPEN_PARTS)
    home.edit(FLOW, "{{ item.title }}", "{% set a, b = item.title.split('-') %}")
    home.agents("check")
    home.edit(FLOW, "{% set a, b = item.title.split('-') %}", "{{ item.meta.anything }}")
    home.agents("check")
    home.edit(FLOW, "item.meta.anything", "item.titel")
    home.agents("check", exits=2)


def test_a_schema_may_require_in_a_branch_what_its_parent_defines(home):
    home.edit(SCHEMA, "required: [pages]", "oneOf: [{properties: {kind: {const: a}}, required: [pages]}]")
    home.run("--milestone", "m1")
    assert home.sent[0].schema is None and '"oneOf"' in home.sent[0].text


@pytest.mark.parametrize(("command", "calls"), [("./spell.sh", 0), ("no-such-speller a", 3)])
def test_a_missing_program_is_not_the_writers_fault(home, command, calls):
    home.edit(FLOW, "sections: [Steps]", f"run: {command}")
    assert len(home.run(exits=2)) <= calls
    assert command.split()[0] in home.err


def test_a_supplied_file_is_not_taken_for_a_slip_but_a_misspelt_folder_is(home):
    home.write("workspaces/guide/page.yaml", "a: 1")
    home.write("workspaces/guide/notes/a.md", "A note.")
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [page.yaml, notes/*.md, optional/*.md]")
    home.agents("check")
    home.edit(FLOW, "notes/", "notez/")
    home.run(exits=2)
    assert "Did you mean 'notes/*.md'?" in home.err


def test_example_numbers_hide_no_slip_and_refuse_nothing_sound(home):
    home.edit(SCHEMA, "id: {type: string}", "id: {type: integer}")
    home.edit(FLOW, "sections: [Steps]", "length: {min: 200, max: '{{ item.id }}'}")
    home.agents("check")
    home.edit(FLOW, "item.title", "item.titel")
    home.agents("check", exits=2)


def test_an_optional_pattern_is_still_fine_once_files_lie_beside_it(home):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: ['*/*.png']")
    home.run()
    assert home.run() == []


def test_a_program_that_the_writers_own_script_lacks_is_its_to_mend(home):
    home.write(FLOW, "milestones: {m1: [{step: s, agent: scribe, writes: job.sh, checks: [run: sh job.sh]}]}")
    home.scripts["scribe"] = in_turn(Say("./setup.sh"), Say("true"))
    assert home.run() == ["scribe", "scribe"]
