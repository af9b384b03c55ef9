"""`status` is a pure function of a snapshot and its options."""

import copy
from contextlib import suppress

from onetask.engine.status import Status
from onetask.workflow import expand
from support import course
from support.home import failing, first, pages


def test_a_status_changes_nothing_that_it_is_given(home, monkeypatch):
    plain, seen = Status.__init__, []

    def state_of(snapshot, options, previous):
        record = {name: value for name, value in vars(snapshot.record).items() if not name.startswith("_")}
        memory = options.memory
        units = [(row.key, row.unit.feeds, row.unit.needs) for row in previous.rows.values()] if previous else None
        return copy.deepcopy([record, memory and (memory.rechecked, memory.verdicts_given), units])

    def watched(self, snapshot, options, previous):
        before = state_of(snapshot, options, previous)
        plain(self, snapshot, options, previous)
        assert state_of(snapshot, options, previous) == before
        seen.append(self)

    monkeypatch.setattr(Status, "__init__", watched)
    home.scripts["critic p1"] = first(failing)
    home.run()
    home.edit("workspaces/guide/pages/p2.md", "Version", "Edition")
    home.edit("workspaces/guide/brief.md", "knots", "hitches")
    home.run()
    assert len(seen) > 10


def test_a_reused_unit_is_what_filling_it_anew_would_give(home, monkeypatch):
    plain, compared = Status.__init__, []

    def twice(self, *arguments):
        plain(self, *arguments)
        plain(anew := Status.__new__(Status), self.snapshot, self.options, None)
        assert anew.rows == self.rows
        compared.append(self)

    def script(asked, number):
        if course.target(asked) == "units/u2/u2-m1/lesson.md":
            with suppress(AssertionError):  # It is edited only once.
                home.edit("workspaces/course/units/u1/plan.md", "title: Torches", "title: Candles")
        return course.sound(asked)

    monkeypatch.setattr(Status, "__init__", twice)
    home.scripts[""] = script
    home.agents("run", "course", "Shadows.", exits=3)
    assert len(compared) > 15


def test_the_work_of_a_run_grows_with_its_items_and_no_faster(home, monkeypatch):
    looks, still_hold = [], expand._Lookups.still_hold
    monkeypatch.setattr(expand._Lookups, "still_hold", lambda *given: looks.append(1) or still_hold(*given))
    monkeypatch.setattr("onetask.engine.run.StatusTimer.LONGEST_WAIT_SECONDS", 600)
    home.scripts["lister"] = lambda asked, number: pages(*(f"p{n}" for n in range(60)))
    assert len(home.run("--jobs", "2")) == 122
    assert 122 < len(looks) < 20 * 122, "a status after every job looks at each unit hundreds of times"
