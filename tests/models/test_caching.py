"""Where requests mark Claude's prompt cache. The benchmarks measure what that saves."""

import json
import threading

import pytest

from support import course
from support.home import FLOW, failing, first, in_turn, pages
from support.sockets import over_a_socket
from support.wire import Say, data, use

LONG = "A guide to knots. " * 300


def prefixes(asked):
    """What the request would write to the cache: for each breakpoint, all that decides whether it is found again."""
    body = asked.body
    blocks = [*body.get("system", ()), *(block for turn in body["messages"] for block in turn["content"])]
    plain = [{key: value for key, value in block.items() if key != "cache_control"} for block in blocks]
    ends = [index + 1 for index, block in enumerate(blocks) if "cache_control" in block]
    ends += [len(blocks)] * ("cache_control" in body)
    assert len(ends) <= 4
    return [json.dumps([body.get("output_config"), body.get("tools"), plain[:end]]) for end in ends]


def shared(*requests):
    return max(set.intersection(*(set(prefixes(asked)) for asked in requests)), key=len, default="")


def test_a_revision_and_a_later_round_find_their_reads_in_the_cache(home):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      reads: ['notes/{{ item.id }}.md']")
    home.edit(
        FLOW, 'reads: [brief.md]\n      writes: "pages', 'reads: ["notes/{{ item.id }}.md"]\n      writes: "pages'
    )
    for name in ("p1", "p2"):
        home.write(f"workspaces/guide/notes/{name}.md", f"Notes on {name}. {LONG}")
    home.scripts["critic p1"] = first(failing)
    home.run()
    assert "Notes on p1" in shared(*home.asked("scribe p1")) and home.counts["scribe p1"] == 2
    assert "Notes on p1" in shared(*home.asked("critic p1")) and home.counts["critic p1"] == 2


def test_a_draft_pays_for_no_cache_that_it_cannot_use(home):
    home.run("--draft")
    assert prefixes(home.asked("editor")[0]) == []


def test_nor_does_a_step_that_nothing_can_send_back(home):
    home.run()
    assert prefixes(home.asked("lister")[0]) == [] and prefixes(home.asked("editor")[0]) != []


def test_each_turn_of_a_tool_loop_finds_the_last_however_many_tools_it_called(home):
    many = Say(stop="tool_use", calls=[use("Glob", pattern="*.none").calls[0] for _ in range(15)])
    home.write("prompts/finder.md", "ROLE=finder")
    home.scripts["finder"] = in_turn(use("Glob", pattern="*.none"), many, Say("Done."))
    home.agents("invoke", "finder")
    assert len(home.sent) == 3
    assert all(prefixes(one)[-1] in prefixes(after) for one, after in zip(home.sent, home.sent[1:], strict=False))


def test_the_passes_of_a_verdict_share_all_of_their_request(home):
    home.edit(FLOW, "rounds: 2", "passes: 3")
    home.run()
    assert "Version 1 by scribe p1" in shared(*home.asked("critic p1"))


def test_siblings_in_the_course_send_one_schema_and_are_told_their_own_ids(home):
    home.scripts[""] = course.sound
    home.agents("run", "course", LONG, exits=3)
    for ending in ("plan.md", "task.md", "quiz.yaml", "lesson.md", "materials.md"):
        siblings = [asked for asked in home.sent if (course.target(asked) or "").endswith(ending)]
        assert len(siblings) > 1 and LONG.strip() in shared(*siblings), ending
    judges = [asked for asked in home.sent if "This is module" in asked.text]
    assert len(judges) == 4 and LONG.strip() in shared(*judges)
    task = next(asked for asked in home.sent if course.target(asked) == "units/u2/task.md")
    assert '- rubric[].objectives[]: {"enum": ["u2-o1", "u2-o2"]}' in task.text


def test_a_reply_is_still_held_to_its_own_ids_and_the_next_try_is_constrained(home):
    def script(asked, number):
        is_first = course.target(asked) == "units/u2/task.md" and "failed these checks" not in asked.text
        return data(course.task("u1")) if is_first else course.sound(asked)

    home.scripts[""] = script
    home.agents("run", "course", LONG, "--milestone", "m3")
    loose, strict = (asked for asked in home.sent if course.target(asked) == "units/u2/task.md")
    assert "u2-o1" not in json.dumps(loose.schema) and "u2-o1" in json.dumps(strict.schema)


@pytest.mark.parametrize(("brief", "goes_alone"), [(LONG, True), ("Knots.", False)], ids=["long", "short"])
def test_one_sibling_goes_first_if_there_is_something_to_cache(home, brief, goes_alone):
    home.write("workspaces/guide/brief.md", brief)
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2")
    second, was_alone = threading.Event(), []
    home.scripts["scribe p1"] = lambda asked, number: was_alone.append(not second.wait(0.3 if goes_alone else 60))
    home.scripts["scribe p2"] = lambda asked, number: second.set()
    with over_a_socket(home):
        home.run()
    assert was_alone == [goes_alone]
