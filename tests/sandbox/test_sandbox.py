"""What a shell command, an agent's or a check's, can and cannot do."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from onetask.sandbox import Area, Writable, confinement
from support.home import FLOW, KEY, bash, by_results, long_sleep, processes_with, wait_until
from support.sockets import in_a_process
from support.wire import Say, use


@pytest.fixture
def no_bubblewrap(home, tmp_path, monkeypatch):
    (tmp_path / "bare").mkdir()
    for name in ("sh", "bash"):
        (tmp_path / "bare" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bare"))


def test_a_command_sees_no_key_and_nothing_of_the_home(home, calls, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "needle")
    for name in (".ssh/id", "diary.txt"):
        home.write(f"../{name}", "needle")
    [seen] = calls(bash("env; cat /proc/*/environ ~/.ssh/id ~/diary.txt; ls -A ~ .."))
    assert "PATH=" in seen and "needle" not in seen and KEY not in seen and "diary.txt\n" not in seen


def test_a_toolchain_in_the_home_runs_and_is_read_only_and_its_keys_stay_hidden(home, calls, tmp_path, monkeypatch):
    home.write("../.kit/bin/greet", '#!/bin/sh\ncat "$HOME/.kit/lib/greeting"\n')
    home.write("../.kit/lib/greeting", "hello")
    home.write("../.kit/credentials", "needle")
    home.write("../.local/share/keyrings/a", "needle")
    (tmp_path / ".kit/bin/greet").chmod(0o755)
    (tmp_path / ".local/bin").mkdir()
    (tmp_path / ".local/bin/greet").symlink_to(tmp_path / ".kit/bin/greet")
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / ".local/bin"), str(tmp_path), os.environ["PATH"]]))
    greeted, others = calls(bash("greet"), bash("cat ~/.kit/credentials ~/.local/share/*/*; echo x > ~/.kit/bin/greet"))
    assert greeted == "hello" and "needle" not in others and "Read-only" in others


def test_working_in_the_home_itself_hides_its_hidden_files_and_writes_nothing(home, calls, tmp_path, monkeypatch):
    home.write("../.ssh/id", "needle")
    home.write("../dotfiles/netrc", "needle")
    (tmp_path / ".netrc").symlink_to("dotfiles/netrc")
    monkeypatch.chdir(tmp_path)
    [seen] = calls(bash("cat .ssh/id .netrc; echo x > .profile; ls"))
    assert "needle" not in seen and "dotfiles" in seen and not (tmp_path / ".profile").exists()


def test_invoke_lets_a_command_write_the_folder_but_for_what_is_guarded(home, calls):
    for name in (".git/config", "lib/.git/config", "workspaces/guide.record.jsonl", "comments/README.md"):
        home.write(name, "")
    tries = ".git/config lib/.git/config workspaces/guide.record.jsonl workspaces/new.record.jsonl gates/a comments/a"
    loop = f"for f in {tries} a workspaces/guide/a; do echo x >$f && echo +$f; done"
    written, planted = calls(bash(f"mv lib lib2; mv workspaces w; mkdir gates; {loop}"), bash("echo {} > .mcp.json"))
    assert [row for row in written.split("\n") if row.startswith("+")] == ["+a", "+workspaces/guide/a"]
    assert (
        "not kept" in planted
        and "It is now mcp.proposed-" in home.err
        and len(list(home.root.glob("mcp.proposed-*"))) == 1
    )
    assert not any((home.root / name).exists() for name in ("gates", ".onetask", ".mcp.json"))


@pytest.mark.parametrize("header", ["disallowedTools: Edit", "tools: {write: false}", "permissionMode: plan"])
def test_an_agent_that_is_denied_the_writing_tools_cannot_write_by_its_shell(home, calls, header):
    assert "Read-only" in calls(bash("touch a"), header=header)[0]


def test_the_network_is_granted_only_by_a_flag_or_the_workflow(home, calls, step, listener):
    assert calls(bash(listener), header="network: true")[0].startswith("!")
    assert calls(bash(listener), flags=["--allow-network"]) == ["[no output]"]
    assert step(bash(f"{listener} && echo x > site/a"), more="network: true", flags=["--trust"]) == ["[no output]"]


def test_a_command_has_a_time_limit_and_keeps_the_head_and_tail_of_its_output(home, calls):
    slow, long, failed = calls(bash("echo begun; sleep 60", timeout=500), bash("seq 1 2000000"), bash("exit 7"))
    assert slow.startswith("!begun\n[stopped after 0.5 seconds") and failed == "![no output]\n[exit code 7]"
    assert long.startswith("1\n2\n") and long.endswith("\n2000000") and "bytes ...]" in long and len(long) < 30_100


def test_a_server_in_the_background_is_reached_read_and_stopped(home, calls):
    home.write("page.txt", "served")
    serve = bash("python3 -um http.server 8123 --bind 127.0.0.1", run_in_background=True)
    fetch = "import urllib.request as u; print(u.urlopen('http://127.0.0.1:8123/page.txt').read())"
    ask = bash(f'until python3 -c "{fetch}" 2>/dev/null; do sleep 0.1; done', timeout=30_000)
    look, kill = use("BashOutput", bash_id="bash-1-0"), use("KillShell", shell_id="bash-1-0")
    started, fetched, log, stopped, gone = calls(serve, ask, look, kill, use("BashOutput", bash_id="bash-1-0"))
    assert "still running, as bash-1-0" in started and fetched == "b'served'" and "GET /page.txt" in log
    assert stopped.endswith("[stopped]") and gone.startswith("!No command is running")


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_no_process_outlives_its_run(home, flags, ending):
    sleep = long_sleep()
    daemon = bash(f"(setsid {sleep} &); touch started; {sleep}", run_in_background=True)
    home.write("prompts/doer.md", "ROLE=doer")
    home.scripts["doer"] = by_results(daemon, bash(sleep if ending else "until [ -e started ]; do sleep 0.1; done"))
    with in_a_process(home, "invoke", "doer", "Go.", *flags) as process:
        wait_until((home.root / "started").exists)
        if ending:
            process.send_signal(ending)
        assert (process.wait(60) == 0) == (ending is None)
    wait_until(lambda: not processes_with(sleep.split()[1]))


def test_with_no_sandbox_commands_run_only_by_the_flag(home, calls, step, no_bubblewrap):
    calls(header="tools: Bash", exits=2)
    assert not home.sent and "apt install bubblewrap" in home.err and "--no-sandbox" in home.err
    assert "no tool Bash" in calls(bash("echo x > a"))[0] and "apt install bubblewrap" in home.err
    checked = {"header": "tools: []", "writes": "a.md", "more": "checks: [run: 'true']"}
    assert step(Say("Text."), **checked, exits=2) is None
    assert "ANTHROPIC" not in calls(bash("export; echo x > a"), flags=["--no-sandbox"])[0] and home.read("a") == "x\n"
    assert step(Say("Text."), **checked, flags=["--no-sandbox"]) == []


def test_a_workflows_own_option_keeps_its_flag(home, listener):
    home.edit(FLOW, "milestones:", "options: {allow_network: false, trust: low}\nmilestones:")
    home.edit(FLOW, "on {{ item.title }}", "{{ allow_network }} {{ trust }}")
    home.edit(FLOW, "sections: [Steps]", f'run: "! {listener}"')
    home.run("--allow-network", "--trust", "high")
    assert "True high" in home.asked("scribe p1")[0].text


def test_a_file_tool_follows_no_link_that_a_command_swaps_in(home, calls, monkeypatch):
    home.write("../outside/a", "needle")
    home.write("d/a", "inside")
    is_file = Path.is_file

    def swap_after_the_check(path):
        if (found := is_file(path)) and path == home.root / "d/a":
            (home.root / "d").rename(home.root / "e")
            (home.root / "d").symlink_to(home.root.parent / "outside")
        return found

    monkeypatch.setattr(Path, "is_file", swap_after_the_check)
    assert "outside the working folder" in calls(bash("true"), use("Read", file_path="d/a"))[1]


def test_a_judges_shell_writes_nothing(home):
    home.edit("prompts/gates/whole-review.md", "criteria:", "tools: Bash\ncriteria:")
    home.scripts["editor"] = lambda asked, number: None if asked.results else bash("cat brief.md; echo x > pages/p1.md")
    home.run()
    assert "knots" in home.sent[-1].outcomes[0] and "Read-only" in home.sent[-1].outcomes[0]


def test_a_check_is_confined_like_its_writer_and_may_use_the_projects_scripts(home, step, listener):
    sleep = long_sleep()
    home.write(".env", "needle")
    home.write("../diary.txt", "needle")
    script = f"env; cat ../../.env ~/diary.txt; {listener} && echo needle; echo x > brief.md; echo x > scratch.txt"
    home.write("data/word", "LINTED")
    home.write("scripts/lint.sh", f"{script}; {sleep} & cat ../../data/word; exit 1")
    step(Say("Text."), header="tools: []", writes="a.md", more="checks: [run: sh ../../scripts/lint.sh]", exits=3)
    said = home.sent[1].text
    assert "LINTED" in said and "needle" not in said and KEY not in said
    assert (
        "knots" in home.read("workspaces/guide/brief.md") and not (home.root / "workspaces/guide/scratch.txt").exists()
    )
    assert "scratch.txt: a check's change to it is not kept" in home.err and not processes_with(sleep.split()[1])


def test_a_check_that_names_a_file_out_of_its_sight_gets_a_warning(home, step):
    home.write("../banned.txt", "Text")
    step(
        Say("Text."),
        header="tools: []",
        writes="a.md",
        more="checks: [run: '! grep -qf ~/banned.txt a.md 2>/dev/null']",
    )
    assert home.err.count("warning") == 1 and "~/banned.txt: a check names it, and the sandbox hides it" in home.err


def test_git_can_look_from_a_subfolder_or_a_worktree_and_can_commit_only_in_its_own(home, calls, tmp_path, monkeypatch):
    git = "git -c user.name=a -c user.email=a@example.org"
    make = f"git init -q repo; cd repo; mkdir src; touch a src/b; git add .; {git} commit -qm One"
    subprocess.run(f"{make}; git worktree add -q ../tree", shell=True, check=True, cwd=tmp_path)
    add = "git -c protocol.file.allow=always submodule add -q ../repo sub"
    subprocess.run(f"git init -q top; cd top; {add}", shell=True, check=True, cwd=tmp_path)
    for place in ("repo/src", "tree", "top/sub"):
        monkeypatch.chdir(tmp_path / place)
        looked, refused = calls(bash("git status -s; git log --format=%s"), bash(f"{git} commit --allow-empty -m Two"))
        assert looked == "One" and "Read-only" in refused
    assert calls(bash("git init -q new"), bash(f"cd new; {git} commit -q --allow-empty -m Own"))[1] == "[no output]"


def test_a_program_runs_through_a_chain_of_links_and_from_a_linked_home(home, calls, tmp_path, monkeypatch):
    home.write("../real/.uv/python/bin/python", '#!/bin/sh\ncat "$HOME/.uv/python/lib/greeting"\n')
    home.write("../real/.uv/python/lib/greeting", "hello")
    home.write("../real/.uv/tool/bin/greet", f"#!/bin/sh\n{tmp_path}/home/.uv/tool/bin/python\n")
    (linked := tmp_path / "home").symlink_to("real")
    (linked / "bin").mkdir()
    for link, target in (("bin/greet", ".uv/tool/bin/greet"), (".uv/tool/bin/python", ".uv/python/bin/python")):
        (linked / link).symlink_to(linked / target)
        (linked / target).chmod(0o755)
    monkeypatch.setenv("HOME", str(linked))
    monkeypatch.setenv("PATH", f"{linked}/bin{os.pathsep}{os.environ['PATH']}")
    assert calls(bash("greet")) == ["hello"]


def test_a_check_runs_in_a_project_that_holds_its_own_virtual_environment(lab, monkeypatch):
    home = lab.home
    home.write(".venv/bin/greet", '#!/bin/sh\ngrep hello "$(dirname "$0")/../lib64/greeting"\n')
    home.write(".venv/lib/greeting", "hello")
    (home.root / ".venv/bin/greet").chmod(0o755)
    (home.root / ".venv/lib64").symlink_to("lib")
    monkeypatch.setenv("PATH", f"{home.root}/.venv/bin{os.pathsep}{os.environ['PATH']}")
    lab.suite(arms=None, assertions=[{"run": "greet"}])
    lab.eval()
    assert list(lab.scores.values()) == [1]


def test_the_macos_profile_names_paths_only_as_parameters(tmp_path):
    root = tmp_path / 'a") (allow default'
    *values, _, profile = confinement.seatbelt_arguments(
        Area(root, root, Writable([root], barred=[root / ".git"])), tmp_path / "tmp"
    )
    named = dict(value.split("=", 1) for value in values[1::2])
    rules = [row for row in profile.split("\n") if "file-write*" in row]
    writes = [(row.split()[0], named[row.split('"')[1]]) for row in rules]
    assert writes[1:3] == [("(allow", str(root)), ("(deny", str(root / ".git"))]
    assert "(allow default" not in profile and "(remote ip)" not in profile
