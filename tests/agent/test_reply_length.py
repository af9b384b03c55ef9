"""How much room a reply gets, and what happens when it runs out."""

import pytest

from support.home import P1, P1_FILE, first, in_turn, page
from support.strict import strictly
from support.wire import Refuse, Say, use

CUT = page("Half", stop="max_tokens")


def limits(requests):
    return [asked.body["max_tokens"] for asked in requests]


def needing(tokens):
    return lambda asked, number: CUT if asked.body["max_tokens"] < tokens else None


@pytest.mark.parametrize("who", ["scribe p1", "critic p1"])
def test_a_writer_or_judge_that_is_cut_short_gets_more_room(home, who):
    home.scripts[who] = needing(100_000)
    home.run()
    assert limits(home.asked(who)) == [64_000, 96_000, 128_000] and "cut short at 64,000 tokens" in home.err
    assert "Half" not in home.read(P1_FILE) and home.verdicts(P1)


@pytest.mark.parametrize("who", ["scribe p1", "critic p1"])
def test_it_pauses_once_there_is_no_more_room(home, who):
    home.scripts[who] = needing(10**6)
    assert home.run(exits=3).count(who) == 3
    assert home.run(exits=3) == []


def test_the_raised_limit_survives_a_stop(home):
    home.scripts["lister"] = in_turn(CUT, Refuse(402), None)
    home.run(exits=4)
    home.run()
    assert limits(home.asked("lister")) == [64_000, 96_000, 96_000]


def test_a_prompts_own_limit_is_never_raised(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: []\nmax_tokens: 16000")
    home.scripts["scribe p1"] = first(CUT)
    home.run()
    assert limits(home.asked("scribe p1")) == [16_000, 16_000]


def test_only_the_cut_turn_is_repeated_and_it_leaves_no_trace(home):
    home.write("prompts/doer.md", "ROLE=doer")
    cut = use("Write", "max_tokens", file_path="a", content="x")
    home.scripts["doer"] = strictly(in_turn(use("Glob", pattern="*"), cut, Say("Done."), Say("More.")))
    home.agents("invoke", "doer", "Go.")
    assert home.sent[1].body["messages"] == home.sent[2].body["messages"] and not (home.root / "a").exists()
    home.agents("invoke", "doer", "Again.", "--continue")
    assert len(home.sent[0].results) == 1


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ("claude-3-5-haiku-20241022", "max_tokens: 64000 > 8192, which is the most for claude-3-5-haiku-20241022"),
        ("sonnet", "The maximum tokens you requested exceeds the model limit of 8192."),
        ("openai:any", "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
        ("openai:any", "`max_tokens` must be less than or equal to `8192`, and less than the `context_window`"),
        ("openai:any", "maxOutputTokens is 16000 but the range is from 1 (inclusive) to 8193 (exclusive)"),
    ],
)
def test_a_models_lower_limit_is_learned_from_one_refusal(home, monkeypatch, model, said):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    home.scripts["lister"] = first(Refuse(400, message=said))
    home.scripts["scribe p1"] = first(CUT)
    home.run("--model", model)
    assert set(limits(home.sent[1:])) == {8192} and "asked again" not in home.err


def test_a_raise_that_the_server_refuses_does_not_stop_the_run(home):
    home.scripts["scribe p1"] = in_turn(CUT, Refuse(400, message="max_tokens is too large"))
    assert "critic p2" in home.run(exits=3)


def test_an_older_model_that_counts_the_limit_against_its_window_gets_what_is_left(home):
    said = "input length and `max_tokens` exceed context limit: 150000 + 64000 > 200000, decrease one of them"
    home.scripts["lister"] = first(Refuse(400, message=said))
    home.run()
    assert limits(home.sent[:3]) == [64_000, 50_000, 64_000]


def test_the_larger_default_takes_no_room_from_the_prompt(home):
    home.write("prompts/models.yaml", "sonnet: {window: 100000}")
    home.write("workspaces/guide/brief.md", "Knot, " * 40_000)
    home.run("--milestone", "m1")
    assert 16_000 < home.sent[0].body["max_tokens"] < 20_000


@pytest.mark.parametrize(("initial", "sent"), [(32_000, [64_000, 96_000]), (70_000, [70_000, 102_000])])
def test_an_initial_limit_is_a_floor_and_is_raised(home, initial, sent):
    home.write(
        "prompts/lister.md", home.read("prompts/lister.md").replace("---\n", f"---\ninitial_max_tokens: {initial}\n", 1)
    )
    home.scripts["lister"] = needing(80_000)
    home.run("--milestone", "m1")
    assert limits(home.asked("lister")) == sent and "not a known key" not in home.err
