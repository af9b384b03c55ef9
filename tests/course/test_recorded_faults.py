"""Faults that are planted in the stored example go back to their writers."""

import pytest

from support import course, faults
from support.changes import RUN, kind_of, model
from support.wire import Refuse


@pytest.mark.parametrize("name", faults.CASES)
def test_a_planted_fault_passes_the_linter_and_its_recorded_verdict_reaches_the_right_writer(stored_example, name):
    home, case = stored_example, faults.CASES[name]
    faults.plant(home.root, name)
    home.scripts[""] = lambda asked, number: faults.reply(asked, name)
    home.agents(*RUN, "--only", case["gate"], exits=None)
    assert sum(kind_of(asked) in ("judge", "review") for asked in home.sent) == 1
    assert home.verdicts(f"example/{case['gate']}")[-1]["verdict"] == "revise"

    def script(asked, number):
        return Refuse(402, "billing_error", "Enough.") if course.target(asked) == case["file"] else model()(asked)

    home.scripts[""] = script
    home.agents(*RUN, "--keep", exits=4)  # what reads the planted file stands
    told, findings = {course.target(asked): asked.text for asked in home.sent}, faults.recorded(name)["findings"]
    assert told.keys() - {None} <= {one["file"] for one in findings}
    assert all(one["problem"] in told[case["file"]] for one in findings if one["file"] == case["file"])
