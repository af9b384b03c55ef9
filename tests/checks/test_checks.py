"""Each kind of check, on a person's file, through the command line."""

import pytest

from support.home import FLOW, P1_FILE, first, page, pages

DATA = """\
size: 10
parts:
- {id: a, n: 4, pick: x, from: [x, y]}
- {id: b, n: 6, pick: z, from: [y, y]}
"""


@pytest.mark.parametrize(
    ("check", "text", "complaint"),
    [
        ("sections: [Steps]", "Steps\n=====\n", None),
        ("sections: [Steps]", "### **steps:**\n", None),
        ("sections: [Steps]", "```\n## Steps\n```\n", "has no section 'Steps'"),
        ("forbid: ['T.DO']", "Fine.\nA TODO.\n", "a.md:2: holds 'TODO'"),
        ("length: {min: 2, max: 3}", "---\na: b c d\n---\nOne two three\n", None),
        ("length: {max: '{{ 1 + 1 }}'}", "One two three\n", "at most 2"),
        ("forbid: ['{{ 1999 }}']", "In 1999.\n", "holds '1999'"),
        ("length: {max: 2}", "One two three\n", "has 3 words, and may have at most 2"),
        ("length: {min: 4}", "One two three\n", "needs at least 4"),
        ("links: true", "[a](brief.md#top) [b](https://example.org) [c](#here)\n", None),
        ("links: true", "\n![a](no%20such.png)\n", "a.md:2: links to 'no such.png'"),
        ("links: true", "[a](../../prompts/scribe.md)\n", "which does not exist"),
        ("unique: parts.id", DATA, None),
        ("unique: {each: parts, field: from}", DATA, "a.yaml:4: from has 'y' more than once"),
        ("resolve: {each: parts, field: pick, among: '#from'}", DATA, "a.yaml:4: pick is 'z', which is not among from"),
        ("resolve: {field: parts.id, among: 'given.yaml#ids'}", DATA, None),
        (
            "cover: {field: parts.id, all: 'given.yaml#ids', hint: Add it.}",
            DATA,
            "leaves out 'c' of given.yaml#ids. Add it.",
        ),
        ("cover: {field: parts.id, all: [a, b]}", DATA, None),
        ("sum: {field: parts.n, equals: '#size'}", DATA, None),
        ("sum: {field: parts.n, min: 10, max: 10}", DATA, None),
        ("sum: {field: parts.n, max: 9}", DATA, "adds up to 10, and must be at most 9"),
        ("sum: {field: parts.id, max: 9}", DATA, "must hold only numbers"),
        ("unique: parts.di", DATA, "has no field 'di'"),
        ("unique: parts.id", "size: [1\n", "a.yaml:1: is not valid YAML"),
        ("run: grep -q Fine a.md", "Fine.\n", None),
        ("run: echo $PWD/a.md is bad; exit 3", "Fine.\n", "exited with 3. a.md is bad"),
        ("forbid: []", " \n", "is empty"),
    ],
)
def test_a_check(home, check, text, complaint):
    name = "a.yaml" if text.startswith("size") else "a.md"
    home.write(
        FLOW, f"milestones:\n  m1:\n  - step: a\n    agent: scribe\n    writes: {name}\n    checks:\n    - {check}"
    )
    home.write(f"workspaces/guide/{name}", text)
    home.write("workspaces/guide/given.yaml", "ids: [a, b, c]")
    assert home.run(exits=3 if complaint else 0) == []
    assert (complaint or "Every milestone is closed") in home.out


@pytest.mark.parametrize("quote", ["", '"', "'"])
def test_a_value_in_a_command_stays_text_whatever_quotes_surround_it(home, quote):
    title = "$(touch x) `touch x`; \"; touch x; \" '; touch x; ' *"
    home.scripts["lister"] = first(pages("p1", title=title))
    home.edit(FLOW, "sections: [Steps]", f"run: printf %s {quote}{{{{ item.title }}}}{quote}; ls; false")
    home.run(exits=3)
    assert f"exited with 1. {title}brief.md\npages\npages.yaml\n" in home.asked("scribe p1")[1].text


def test_a_mended_command_ends_its_pause_at_no_cost(home):
    home.edit(FLOW, "sections: [Steps]", "run: test -e ready")
    home.run(exits=3)
    home.run(exits=3)
    assert [path.name for path in (home.root / "comments" / P1_FILE).iterdir()] == ["001-linter.md"]
    home.write("workspaces/guide/ready", "")
    assert home.run() == ["critic p1", "critic p2", "editor"]


def test_a_link_may_lead_to_a_file_that_is_yet_to_be_written(home):
    home.edit(FLOW, "sections: [Steps]", "links: true")
    home.scripts = {
        "scribe p1": first(page("[Next](p2.md)")),
        "scribe p2": lambda asked, n: page("Half", stop="max_tokens"),
    }
    assert home.run(exits=3).count("scribe p1") == 1


def test_a_link_is_checked_again_when_its_target_goes(home):
    home.edit(FLOW, "sections: [Steps]", "links: true")
    home.write("workspaces/guide/rope.txt", "A rope.")
    home.write(P1_FILE, "[See](../rope.txt)")
    home.run()
    (home.root / "workspaces/guide/rope.txt").unlink()
    assert home.run(exits=3) == []
