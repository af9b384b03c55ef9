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


def test_the_processes_that_a_command_starts_read_utf8_too(tmp_path):
    """The page starts one for each run."""
    (tmp_path / "command.py").write_text(
        "import subprocess, sys\n"
        "from onetask import cli\n"
        "child = [sys.executable, '-c', 'import sys; print(sys.getfilesystemencoding())']\n"
        "cli.execute = lambda arguments: subprocess.call(child)\n"
        "cli.main()\n"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "command.py"], env=os.environ | ASCII) == b"utf-8\n"
