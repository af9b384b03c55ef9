"""A model that declines, or a filter that blocks, pauses one file and says why."""

import pytest

from support.batches import serving_batches
from support.home import P1_FILE, first
from support.wire import Refuse, Say, Wire, chunks

BLOCKED = "Output blocked by content filtering policy"
START = {"type": "message_start", "message": {"usage": {"input_tokens": 1000}}}
AZURE = {"error": {"code": "content_filter", "message": "The prompt was filtered. Please modify it."}}
ANNOTATED = {"finish_reason": "content_filter", "content_filter_results": {"violence": {"filtered": True}}}
DECLINED = Say("", "refusal", stop_details={"category": "bio", "explanation": "It is about pathogens."})
CASES = {
    "400": ("sonnet", Refuse(400, "invalid_request_error", BLOCKED), BLOCKED),
    "stream": ("sonnet", Wire([START, {"type": "error", "error": {"type": "api_error", "message": BLOCKED}}]), BLOCKED),
    "stop_details": ("sonnet", DECLINED, "It is about pathogens (category: bio)"),
    "azure-400": ("openai:any", Wire(AZURE, 400), "The prompt was filtered"),
    "azure-stream": ("openai:any", Wire([{"choices": [ANNOTATED]}]), "content filter blocked the reply (violence)"),
    "openai": ("openai:any", chunks({"refusal": "I cannot "}, {"refusal": "help."}), "I cannot help"),
    "openrouter": ("openai:any", Refuse(403, message='Your input was flagged for "violence"'), "was flagged"),
}


def printed(home):
    return " ".join(home.out.split())


@pytest.mark.parametrize("who", ["scribe p1", "critic p1"])
@pytest.mark.parametrize(("model", "reply", "reason"), CASES.values(), ids=CASES)
def test_one_file_pauses_with_the_reason_and_the_rest_goes_on(home, monkeypatch, who, model, reply, reason):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    home.scripts[who] = lambda asked, number: reply
    callers = home.run("--model", model, exits=3)
    assert callers.count(who) == 1 and "critic p2" in callers and reason in printed(home)
    assert home.run(exits=3) == [] and reason in printed(home)


def test_a_comment_asks_the_writer_again(home):
    home.scripts["scribe p1"] = first(DECLINED)
    home.run(exits=3)
    home.agents("comment", P1_FILE, "-m", "Leave out the germs.")
    assert "scribe p1" in home.run()


def test_redo_asks_the_writer_again(home):
    home.scripts["scribe p1"] = first(DECLINED)
    home.run(exits=3)
    assert "scribe p1" in home.run("--redo", "page/p1")


def test_economy_pauses_one_file_and_adjusts_to_refusals(home, monkeypatch):
    monkeypatch.setattr("onetask.models.batches._QUIET_SECONDS", 0.01)
    monkeypatch.setattr("onetask.models.batches._FIRST_POLL_SECONDS", 0.005)
    home.scripts["lister"] = first(Refuse(400, "invalid_request_error", "The compiled grammar is too large."))
    home.scripts["scribe p1"] = first(Refuse(400, "invalid_request_error", BLOCKED))
    home.scripts["scribe p2"] = first(Say("Half", "max_tokens"))
    home.write("briefs/knots.md", "Knots.")
    home.router.stop()
    with serving_batches(home.answer) as batches:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", batches.url)
        assert "critic p2" in home.agents("batch", "guide", "briefs", "--economy", exits=3)
    assert home.asked("lister")[1].schema is None and home.asked("scribe p2")[1].body["max_tokens"] == 96_000
