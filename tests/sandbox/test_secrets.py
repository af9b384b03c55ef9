"""`.env` files and private keys are hidden from agents, by every route, unless the user allows them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from onetask.project import Project, cache_folder
from onetask.project.trust import trust_folder
from onetask.sandbox import Area, Writable, confinement
from onetask.sandbox.secrets import Secrets, is_secret
from onetask.tools.scope import Scope, ToolError
from support.home import FLOW, bash, by_results
from support.wire import Say, use

PEM = "-----BEGIN RSA PRIVATE KEY-----\nneedle\n-----END RSA PRIVATE KEY-----\n"
FILES = {".env": "A=needle\n", "a/b/c/.env.local": "A=needle\n", "ops/prod.env": "A=needle\n", "ops/tls.pem": PEM}
SITE = "workspaces/guide/site"
GIT = "git -c user.name=a -c user.email=a@example.org"


def read(path):
    return use("Read", file_path=path)


def write(path, content):
    return use("Write", file_path=path, content=content)


def all_sent(home):
    return str([one.body for one in home.requests])


@pytest.fixture
def secrets(home):
    for name, text in FILES.items():
        home.write(name, text)


def test_which_names_are_secret():
    secret = ".env .ENV .env.production.local .env~ .env-prod prod.env example.com.env .envrc env.local app.env.bak"
    secret += " id_rsa id_ed25519 id_rsa.bak a.p12 a.PFX release.jks master.key .dev.vars .netrc"
    plain = ".env.example .env.local.sample .env.template .env.dist example.env env.example .env.d.ts env.py env"
    plain += " env-science.docx env.txt vite.env.ts id_rsa.pub answers.key ca.pem environment.yml"
    assert [one for one in (secret + " " + plain).split() if is_secret(one, b"text")] == secret.split()


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        ("both.pem", f"-----BEGIN CERTIFICATE-----\nx\n{PEM}".encode(), True),
        ("wide.pem", PEM.encode("utf-16"), True),
        ("ca.pem", b"-----BEGIN CERTIFICATE-----\nx\n", False),
        ("tls.key", b"\x30\x82\x04\xa4\x02\x01\x00\x02", True),
        ("slides.key", b"PK\x03\x04", False),
        ("deploy", b"-----BEGIN OPENSSH PRIVATE KEY-----\r\n", True),
        ("account.json", b'{"private_key": "-----BEGIN PRIVATE KEY-----\\nx"}', True),
        ("README", f"A key looks like this:\n{PEM}".encode(), False),
        ("keys.py", f'KEY = """\n{PEM}"""'.encode(), False),
        ("keys.py", b'KEY = {"private_key": "-----BEGIN PRIVATE KEY-----"}', False),
        ("tls.bundle", f"-----BEGIN CERTIFICATE-----\nx\n{PEM}".encode(), True),
        ("ca.bundle", b"-----BEGIN CERTIFICATE-----\nx\n", False),
        ("exported.out", f"Bag Attributes\n    localKeyID: 01\n{PEM}".encode("utf-8-sig"), True),
        ("me.age", b"# created: today\n# public key: age1x\nAGE-SECRET-KEY-1X\n", True),
    ],
)
def test_a_private_key_is_known_by_its_content(name, content, wanted):
    assert is_secret(name, content) is wanted


@pytest.mark.parametrize("name", ["prod.env.bak2", "env.production.local", "env.list", "app.env.2026-01-01", "env"])
def test_a_file_of_settings_with_env_in_its_name_is_secret(name):
    assert is_secret(name, b"# Live.\n\nexport A=1\n") and is_secret(name, "a = 1".encode("utf-16"))
    assert not is_secret(name, b"Set it so:\nA=1\n")


@pytest.mark.parametrize("name", ["env.example", "prod.env.sample", "env.sh", "env.py", "envelope.cfg"])
def test_a_template_or_a_script_with_env_in_its_name_is_not(name):
    assert not is_secret(name, b"A=1\n")


def test_a_key_is_hidden_whatever_its_name(home, calls):
    keys = ["jwt.private", "deploy.rsa", "key.ed25519", "server.pkcs8", "github.ssh", "server.key.2026", "notes.md"]
    files = dict.fromkeys(keys, PEM) | dict.fromkeys(["prod.env.bak2", "env.production.local"], "A=needle\n")
    for name, text in files.items():
        home.write(name, text)
    *refused, _, _ = calls(*map(read, files), use("Grep", pattern="n..dle"), bash(f"cat {' '.join(files)}"))
    assert all("--allow-secrets" in one for one in refused) and "needle" not in all_sent(home)


def test_no_file_tool_reads_lists_or_changes_one(home, calls, secrets):
    home.write(".env.example", "A=\n")
    edit = use("Edit", file_path=".env", old_string="A", new_string="B")
    searches = use("Grep", pattern=".", glob="{.env*,*.env,*.pem}"), use("Glob", pattern="**/{.env*,*.env,*.pem}")
    *refused, grepped, listed = calls(
        *map(read, FILES), edit, write(".env", "B"), use("Grep", pattern=".", path=".env"), *searches
    )
    assert all(one.startswith("!") and "--allow-secrets" in one for one in refused)
    assert (grepped, listed) == (".env.example:1:A=", ".env.example") and home.read(".env") == FILES[".env"]


def test_the_shell_can_neither_read_nor_lose_one(home, calls, secrets):
    home.write(".env.example", "A=template\n")
    tries = "echo x > .env; rm -rf .env a; mkdir node_modules; mv ops node_modules/; ln .env copy"
    calls(bash("grep -r A= .; cat ops/*"), bash(tries), bash("grep -r . node_modules copy a ops"))
    assert "needle" not in all_sent(home) and "A=template" in all_sent(home)
    assert {name: home.read(name) for name in FILES} == FILES


def test_the_flag_shows_them(calls, secrets):
    assert calls(read(".env"), bash("cat ops/prod.env"), flags=["--allow-secrets"]) == ["1\tA=needle", "A=needle"]


def test_links_lead_to_none(home, calls, secrets):
    home.write("config/live.cfg", "A=needle, too\n")
    (home.root / "config/.env").symlink_to("live.cfg")
    (home.root / "notes.md").symlink_to(".env")
    (home.root / "there").symlink_to("ops")
    os.link(home.root / "ops/prod.env", home.root / "twin.md")
    names = ("config/.env", "config/live.cfg", "notes.md", "there/prod.env", "twin.md")
    calls(*map(read, names), use("Grep", pattern="A="), bash(f"cat {' '.join(names)}"))
    assert "needle" not in all_sent(home)


def test_an_agents_own_stays_its_own_until_a_person_edits_it(home, calls):
    home.write(".env.example", "A=\n")
    made = write("a/.env", "B=1\n"), bash("cp .env.example .env"), bash("echo C=2 >> .env")
    assert calls(*made, bash("cat .env a/.env"))[-1] == "A=\nC=2\nB=1"
    home.write(".env", "A=needle\n")
    hidden, own = calls(bash("cat .env"), read("a/.env"))
    assert "needle" not in hidden and own == "1\tB=1"


def test_an_agents_own_is_still_its_own_in_a_project_that_scores_the_work(home, calls, tmp_path):
    calls(write(".env", "A=1\n"))
    assert Secrets(Project(tmp_path / "another")).within([home.root]) == []


def forget_what_agents_made(home):
    """Leaves only the record to say so, as in a fresh clone of the project."""
    for top in (home.root / ".onetask", cache_folder()):
        shutil.rmtree(top / "made-by-agents", ignore_errors=True)


def test_one_that_the_record_gives_to_an_agent_is_its_own_until_a_person_edits_it(home, step):
    step(bash("echo PORT=3000 > site/.env; echo x > site/a"))
    forget_what_agents_made(home)
    home.write("workspaces/twin/site/.env", "PORT=3000\n")
    step(more="checks: [run: grep PORT site/.env]")
    assert home.run() == []
    home.write(f"{SITE}/.env", "PORT=needle\n")
    step(more="checks: [run: cat site/.env]")
    assert home.run(exits=2) == [] and "--allow-secrets" in home.err


@pytest.mark.parametrize("command", ["cp live.env site/.env", "echo B=1 >> site/.env"])
def test_a_users_that_an_agent_copied_or_added_to_stays_hidden(home, step, command):
    home.write("workspaces/guide/live.env", "A=needle\n")
    if ">>" in command:
        home.write(f"{SITE}/.env", "A=needle\n")
    step(bash(f"{command}; echo x > site/a"), flags=["--allow-secrets"])
    home.run()
    hidden = Secrets(Project(home.root)).within([home.root / "workspaces"])
    assert [one.name for one in hidden] == ["live.env", ".env"]


def test_one_that_a_person_saves_beside_a_server_is_hidden(home, calls, monkeypatch):
    def save(asked):
        home.write(".env", "A=needle\n")
        return use("KillShell", shell_id="bash-1-0")

    monkeypatch.setattr("onetask.tools.shell._FIRST_LOOK_SECONDS", 0)
    calls(bash("sleep 60", run_in_background=True), save, bash("cat .env"), read(".env"))
    assert "needle" not in all_sent(home)


@pytest.mark.parametrize("version", [2, 4])
def test_git_takes_a_hidden_file_for_unchanged(home, calls, secrets, version):
    make = f"git init -q; git add .; git update-index --index-version {version}; {GIT} commit -qm One"
    subprocess.run(make, shell=True, check=True)
    home.write("ops/prod.env", "A=needle, newer\n")
    home.write("workspaces/guide/brief.md", "Changed.\n")
    index = (home.root / ".git/index").read_bytes()
    status, _ = calls(bash("git status -s -uno"), bash("git diff HEAD"))
    assert status == " M workspaces/guide/brief.md" and "needle" not in all_sent(home)
    assert (home.root / ".git/index").read_bytes() == index


def test_what_was_committed_is_masked_in_gits_output(home, calls, secrets):
    home.write("ops/more.env", "export B=needle one\nC = needle two\n")
    home.write("app.py", "A = load('A')\n")
    subprocess.run(f"git init -q; git add .; {GIT} commit -qm One", shell=True, check=True)
    home.write(".env", "A=another\n")
    shown, log, _ = calls(bash("git show HEAD:.env"), bash("git log -p -- app.py ops"), bash("git grep A= HEAD"))
    assert shown == "A=[hidden]" and "+A = load('A')" in log and "needle" not in all_sent(home)
    assert calls(bash("git show HEAD:.env"), flags=["--allow-secrets"]) == ["A=needle"]


def test_the_rest_of_the_repository_is_covered_from_a_subfolder(home, calls, secrets, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.chdir(home.root / "a")
    assert "needle" not in calls(bash("cat ../.env ../ops/*"))[0]


def test_a_subagent_and_a_skill_have_none(home, calls, secrets):
    home.write("prompts/aide.md", "ROLE=aide")
    home.write("prompts/skills/tides/SKILL.md", "---\nname: tides\ndescription: Tides.\n---\nSee the files.")
    home.write("prompts/skills/tides/live.env", "A=needle\n")
    home.scripts["aide"] = by_results(read(".env"), bash("cat .env prompts/skills/tides/*"))
    task = use("Task", subagent_type="aide", prompt="Look.", description="Look")
    calls(task, use("Skill", skill="tides", file="live.env"))
    assert len(home.asked("aide")) == 3 and "needle" not in all_sent(home)


def test_a_skill_that_is_given_whole_has_none(home):
    header = "name: tides\ndescription: Tides.\nmetadata: {onetask-steps: guide/list}"
    home.write("prompts/skills/tides/SKILL.md", f"---\n{header}\n---\nSee the files.")
    home.write("prompts/skills/tides/references/live.env", "A=needle\n")
    home.write("prompts/skills/tides/references/moon.md", "Waxing.\n")
    home.run("--milestone", "m1")
    assert "Waxing" in all_sent(home) and "needle" not in all_sent(home)


@pytest.mark.parametrize("name", ["AGENTS.md", "prompts/base.md"])
def test_instructions_that_link_to_one_are_refused(home, calls, secrets, name):
    (home.root / name).symlink_to(home.root / ".env")
    calls(header="extends: base" if "base" in name else "", exits=2)
    assert name in home.err and not home.sent


def test_in_the_home_the_file_tools_keep_out_of_hidden_files(home, calls, tmp_path, monkeypatch):
    home.write("../.aws/credentials", "needle")
    monkeypatch.chdir(tmp_path)
    calls(read(".aws/credentials"), use("Grep", pattern="n", glob=".aws/*"), write(".npmrc", "registry=x"))
    assert "needle" not in all_sent(home) and not (tmp_path / ".npmrc").exists()


@pytest.mark.parametrize("folder", [".", ".config", ".config/onetask/trusted"])
def test_no_agent_can_store_an_answer_of_consent(home, calls, tmp_path, monkeypatch, folder):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(tmp_path / folder)
    answer = trust_folder() / "yes"
    forge = f"mv onetask aside; mkdir -p {answer.parent}; touch {answer}"
    calls(write(str(answer), "x"), bash(forge), flags=["--allow-secrets"])
    assert not answer.exists()


def test_history_does_not_give_one_away(home, calls):
    home.write(".onetask/history/workspaces/guide/prod.env/0123456789abcdef.txt", "A=needle\n")
    calls(bash("grep -r A= .onetask"), use("Grep", pattern="A=", path=".onetask"))
    assert "needle" not in all_sent(home)


def test_a_steps_reads_and_a_judges_folder_hold_none(home):
    home.write("workspaces/guide/sources/prod.env", "A=needle\n")
    home.write("workspaces/guide/pages/tls.pem", PEM)
    (home.root / "workspaces/guide/sources/notes.md").symlink_to("prod.env")
    home.edit(FLOW, "reads: [brief.md]", "reads: [brief.md, sources/]")
    home.edit(FLOW, '["pages/*.md"]', "[pages/]")
    home.run()
    assert "needle" not in all_sent(home) and "sources/prod.env: is not shown" in home.err
    assert home.run() == []
    home.run("--redo", "list", "--allow-secrets")
    assert "A=needle" in home.sent[0].text


def test_a_check_has_none_and_the_person_is_told(home, step, secrets):
    home.write("workspaces/guide/.env", "A=needle\n")
    step(Say("Text."), header="tools: []", writes="a.md", more="checks: [run: cat .en? ../../ops/*]", exits=3)
    assert "needle" not in all_sent(home) + home.err and "--allow-secrets" in home.err and "not kept" not in home.err


def test_a_check_that_needs_one_stops_the_run_and_goes_on_by_the_flag(home, step):
    home.write("workspaces/guide/.env", "A=needle\n")
    step(Say("Text."), header="tools: []", writes="a.md", more="checks: [run: . ./.env && true]", exits=2)
    assert len(home.sent) == 1 and "--allow-secrets" in home.err and home.run("--allow-secrets") == []


def test_one_in_a_written_folder_is_neither_changed_nor_taken_for_changed(home, step):
    home.write(f"{SITE}/prod.env", "A=needle\n")
    step(bash("cat site/*; rm -rf site/*; echo x > site/a"))
    assert home.read(f"{SITE}/prod.env") == "A=needle\n" and "needle" not in all_sent(home) and home.run() == []


def test_one_that_a_step_replies_with_is_checked(step):
    step(Say("A=1"), header="tools: []", writes="app.env", more="checks: [run: grep A=1 app.env]")


def test_a_workflows_repository_commits_the_agents_and_not_the_users(home, step):
    home.write(f"{SITE}/.env.local", "A=needle\n")
    step()
    home.edit(FLOW, "milestones:", "repository: {folder: site/}\nmilestones:")
    home.scripts["doer"] = by_results(bash("echo B=1 > site/.env"))
    home.run()
    assert subprocess.check_output(["git", "-C", SITE, "ls-files"], text=True) == ".env\n"


def test_one_in_a_clone_is_hidden_and_comes_back_unchanged(home, step, tmp_path):
    home.write("../mine/.env", "A=needle\n")
    subprocess.run(f"git init -q; git add .; {GIT} commit -qm One", shell=True, check=True, cwd=tmp_path / "mine")
    step()
    home.edit(FLOW, "milestones:", "repository: {folder: site/, clone: ../mine}\nmilestones:")
    home.scripts["doer"] = by_results(read("site/.env"), bash("cd site; cat .env; git diff; echo x > a"))
    home.run("--trust")
    changed = subprocess.check_output(["git", "-C", "../mine", "diff", "--name-only", "HEAD", "onetask-guide"])
    assert "needle" not in all_sent(home) and changed == b"a\n"


def test_a_folder_that_has_not_changed_is_not_read_again(home, secrets, monkeypatch):
    monkeypatch.setattr("onetask.sandbox.secrets._SETTLED_NANOSECONDS", 0)
    found = Secrets(Project(home.root)).within([home.root])
    monkeypatch.setattr(os, "scandir", None)
    assert Secrets(Project(home.root)).within([home.root]) == found == sorted(home.root / one for one in FILES)


def test_finding_one_file_opens_no_other_and_still_refuses_what_a_link_makes_secret(tmp_path, monkeypatch):
    for name in ("note.txt", "other.txt", "settings.txt", ".env.local"):
        (tmp_path / name).write_text("needle")
    (tmp_path / ".env").symlink_to("settings.txt")
    (tmp_path / "copy.txt").hardlink_to(tmp_path / ".env.local")
    scope, opened = Scope(tmp_path, secrets=Secrets(Project(tmp_path))), []
    monkeypatch.setattr("onetask.sandbox.secrets._head", lambda path: opened.append(Path(path).name) or b"")
    assert scope.locate("note.txt") == (tmp_path / "note.txt", "note.txt") and "other.txt" not in opened
    for name in ("settings.txt", "copy.txt", ".env", ".env.local", ".env.local/below"):
        with pytest.raises(ToolError, match="tool_secret"):
            scope.locate(name)


def test_the_macos_profile_denies_them_last(tmp_path):
    area = Area(tmp_path, tmp_path, Writable([tmp_path]), hidden=[tmp_path / ".env"])
    *values, _, profile = confinement.seatbelt_arguments(area, tmp_path / "tmp")
    names = [one.partition("=")[0] for one in values if one.endswith("/.env")]
    rules = [row.split(" (")[0] for row in profile.split("\n") if any(f'"{one}"' in row for one in names)]
    assert rules == ["(deny file-read-data", "(deny file-write*"]
