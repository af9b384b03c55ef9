"""The command line reads names and arguments as UTF-8, also where Python is told to use ASCII."""

import os
import subprocess
import sys

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def test_an_accented_workspace_and_note_work_under_an_ascii_locale(home):
    home.run("Knots.", "--workspace", "café")

    def agents(*arguments):
        command = [sys.executable, "-m", "onetask", *arguments]
        return subprocess.run(command, env=os.environ | ASCII, capture_output=True, check=True).stdout.decode()

    assert "café" in agents("status")
    agents("comment", "workspaces/café/pages/p1.md", "-m", "Plus de nœuds.")
    home.run("--workspace", "café")
    assert "Plus de nœuds." in home.asked("scribe p1")[-1].text
