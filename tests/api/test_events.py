"""Events as lines of JSON, and the remedies that errors and notices carry."""

import pickle
import re

import pytest

from onetask import BadInput, Problem, Remedy, Stopped, events
from onetask.cli.terminal import LiveProgress
from onetask.web import describe

REMEDY = Remedy("run", "Go on with the work first.", "Go on first:", "run guide")
SAMPLES = [
    events.Started("page/p1", "writing"),
    events.Working("page/p1", "Read brief.md"),
    events.Finished("page/p1", "a line\nand another, \u2028 \udcff é", good=False),
    events.Progressed("m1", 1, 2),
    events.Spent("page/p1", 1200, None),
    events.ToolUsed("page/p1", "Read", "brief.md"),
    events.Retrying("page/p1", "overloaded", 0.5),
    events.Throttled("the API", "429", 1.0, is_timed=True),
    events.Unthrottled("the API"),
    events.Downloading("a.gguf", 1, 2),
    events.Notice("It is not ready.", REMEDY),
    events.Warned(Problem("brief.md", 3, "is odd", "Mend it.")),
    events.Ended("stopped", 4, "It is not ready.", REMEDY),
]


def test_every_kind_of_event_survives_one_line_of_json():
    assert {type(event) for event in SAMPLES} == set(events.Event.__subclasses__())
    for event in SAMPLES:
        (line,) = events.to_json(event).encode("ascii").splitlines()
        assert events.from_json(line) == event and type(event).__name__ not in str(event)


@pytest.mark.parametrize("line", ["", "Traceback", "[]", "3", "{}", '{"event": "Nothing"}', '{"event": "Started"}'])
def test_a_line_that_is_no_event_is_refused(line):
    with pytest.raises(ValueError):
        events.from_json(line)


def test_each_reader_gets_a_remedy_in_their_own_words():
    error = BadInput("It is not ready.", remedy=REMEDY)
    assert str(error) == "It is not ready. Go on first: agents run guide"
    assert (
        error.in_plain_words == describe(error.message, error.remedy) == "It is not ready. Go on with the work first."
    )
    assert error.as_data()["remedy"]["command"] == "run guide" and error.message == "It is not ready."


def test_the_live_panel_counts_down_a_wait_for_the_limiter(capsys):
    progress = LiveProgress()
    progress(events.Throttled("the API", "429", 60.0, is_timed=True))
    progress.live.console.print(progress.live.get_renderable())
    assert re.search(r"Calls to the API wait \d+\.\d s: 429", capsys.readouterr().err)


@pytest.mark.parametrize("error", [BadInput("It is odd.", remedy=REMEDY), Stopped("budget", "It is spent.", REMEDY)])
def test_an_error_can_be_sent_to_another_process(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.as_data()) == (type(error), str(error), error.as_data())
