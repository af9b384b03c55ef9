"""A newcomer can follow a small run through the code, since it enters few files."""

import os
import subprocess
import sys

from support.home import FLOW, first
from support.standin import serving
from support.wire import verdict

ONE_STEP_AND_ONE_GATE = """\
milestones:
  m1:
    - {step: page, agent: scribe, reads: [brief.md], writes: pages/p1.md, checks: [sections: [Steps]]}
    - {gate: page-review, judges: [pages/p1.md]}
"""
# Runs the command, and prints each file of the package in which a function was called.
TRACED = """\
import atexit, inspect, runpy, sys, threading

files = set()

def note(frame, event, argument):
    if frame.f_code.co_flags & inspect.CO_OPTIMIZED and not frame.f_code.co_name.startswith("<"):
        files.add(frame.f_code.co_filename)

atexit.register(lambda: print(*sorted(f"ENTERED {one}" for one in files if "/runtime/onetask/" in one), sep="\\n"))
threading.settrace(note)
sys.settrace(note)
runpy.run_module("onetask", run_name="__main__")
"""


def test_one_step_and_one_gate_with_a_revision_enter_at_most_sixty_files(home):
    home.write(FLOW, ONE_STEP_AND_ONE_GATE)
    finding = {"file": "pages/p1.md", "severity": "major", "problem": "It is thin.", "fix": "Add to it."}
    home.scripts["critic"] = first(lambda asked, number: verdict(asked, 4, finding))
    with serving(home.answer) as url:
        environment = {**os.environ, "ANTHROPIC_BASE_URL": url}
        command = [sys.executable, "-c", TRACED, "run", "guide"]
        output = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    entered = [line.rpartition("/onetask/")[2] for line in output.splitlines() if line.startswith("ENTERED")]
    assert [asked.who for asked in home.requests] == ["scribe", "critic", "scribe", "critic"]
    assert "engine/rules.py" in entered and len(entered) <= 60, " ".join(entered)
