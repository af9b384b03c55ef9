"""The product as users get it: installed outside the checkout, and on a real model. These need the network."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys

import frontmatter
import httpx2
import pytest

from onetask import invoke_subagent
from support import course
from support.home import REPOSITORY
from support.improve import skill
from support.standin import serving
from support.wire import Say

pytestmark = pytest.mark.slow
GATES_TO_M3 = {"outline-to-structure", "planning-to-generation", "unit-closure-m3", "all-units-closure-m3"}


_PEEK = """
agent: poet.md
delivers: poem.md
repeats: 1
cases: {{a: Write.}}
assertions: [run: "cd {} && test -f starter/prompts/models.yaml && test ! -e starter/studies/episodes"]
"""


def call(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def install(venv, package):
    pins = REPOSITORY / "constraints.txt"
    call(sys.executable, "-m", "uv", "pip", "install", "--python", venv, "--constraint", pins, package)


@pytest.fixture(autouse=True)
def one_thread_for_the_model(monkeypatch):
    """The threads of llama.cpp spin while they wait for each other, which is very slow beside other tests."""
    monkeypatch.setenv("LLAMA_ARG_THREADS", "1")


def verdicts(project, units=2):
    folder = project / "comments/gates/course"
    found = {path.relative_to(folder): frontmatter.parse(path.read_text())[0] for path in folder.rglob("*-judge.md")}
    gates = GATES_TO_M3 if units > 1 else GATES_TO_M3 - {"all-units-closure-m3"}  # it has nothing to compare
    assert {path.parts[0].removesuffix(".md") for path in found} == gates
    assert len(list(project.glob("workspaces/course/units/*/*"))) == 3 * units
    return list(found.values())


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_init_and_the_main_job_work_outside_the_checkout(tmp_path, way):
    package = f"git+{REPOSITORY.as_uri()}"
    if way == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, REPOSITORY)
        [package] = tmp_path.glob("*.whl")
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    install(tmp_path / "venv", package)
    agents, project = tmp_path / "venv/bin/agents", tmp_path / "project"
    call(agents, "init", project)
    with serving(course.sound) as url:
        env = {**os.environ, "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "any"}
        call(agents, "run", "course", "--milestone", "m3", cwd=project, env=env)
    assert {verdict["verdict"] for verdict in verdicts(project)} == {"pass"}
    without_extra = subprocess.run([agents, "run", "course", "--model", "tiny"], cwd=project, capture_output=True)
    assert without_extra.returncode == 2 and b"'local'" in without_extra.stderr
    call(agents, "init", project, "--example")
    assert "ready for sign-off" in call(agents, "status", "example", "--readiness", cwd=project).stdout
    without_extra = subprocess.run([agents, "eval", "skill"], cwd=project, capture_output=True, timeout=60)
    assert without_extra.returncode == 2 and b"`eval`" in without_extra.stderr
    without_extra = subprocess.run([agents, "evolve"], cwd=project, capture_output=True, timeout=60)
    assert (
        without_extra.returncode == 2 and b"`evolve`" in without_extra.stderr and b"stands out" in without_extra.stdout
    )
    if way == "wheel":
        install(tmp_path / "venv", f"{package}[evolve,export,web]")
        assert "to make" in call(agents, "eval", "games", "--dry-run", cwd=project).stdout
        (project / "poet.md").write_text("---\ntools: []\n---\nWrite a poem.\n")
        (project / "peek.yaml").write_text(_PEEK.format(next(tmp_path.glob("venv/lib/*/site-packages/onetask"))))
        with serving(lambda asked: Say("A poem.")) as url:
            path = f"{agents.parent}{os.pathsep}{env['PATH']}"
            call(agents, "eval", "peek.yaml", cwd=project, env={**env, "ANTHROPIC_BASE_URL": url, "PATH": path})
        assert json.loads((project / "evals/peek/results.json").read_text())["runs"][0]["score"] == 1
        assert "40 episodes" in call(agents, "study", "run", "guarded", "--dry-run", cwd=project).stdout
        with serving(course.sound) as url:
            call(agents, "eval", "--gate", "final-sign-off", cwd=project, env={**env, "ANTHROPIC_BASE_URL": url})
        with serving(lambda asked: skill()) as url:
            call(agents, "evolve", cwd=project, env={**env, "ANTHROPIC_BASE_URL": url})
        assert (project / "evolve/course-lesson/VALIDATION.md").is_file()
        assert (project / "evals/gates/final-sign-off/report.html").is_file()


def test_the_readmes_one_command_gives_a_teacher_the_page_and_the_exports(tmp_path):
    download, home = tmp_path / "My Downloads/onetask-main", tmp_path / "home"
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY).stdout
    for name in (name for name in listed.split("\0") if (REPOSITORY / name).is_file()):
        (download / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, download / name)
    [command] = re.findall(r"(?m)^uv tool install .*", (download / "README.md").read_text())
    command = command.replace("--python 3.11", "--python {}.{}".format(*sys.version_info))
    folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    call(sys.executable, "-m", *command.split(), "--no-python-downloads", cwd=download, env={**os.environ, **folders})
    home.mkdir()
    env = {"HOME": str(home), "PATH": str(tmp_path / "bin")}
    with subprocess.Popen(["agents", "serve"], cwd=download, env=env, stdout=subprocess.PIPE, text=True) as page:
        try:
            link = page.stdout.readline().strip()
            shutil.rmtree(download / "runtime")
            with httpx2.Client(base_url=link, trust_env=False, timeout=120, follow_redirects=True) as client:
                assert "Paste your key" in client.get("settings").text
                assert "/w/motion/" in client.post("examples", headers={"Origin": link.rsplit("/", 2)[0]}).text
                assert client.get("w/motion/export/teacher/pptx").content.startswith(b"PK")
        finally:
            page.terminate()
    call("agents", "export", "example", "--format", "pdf", "--edition", "student", cwd=home / "onetask-work", env=env)
    assert list(home.glob("onetask-work/exports/example/**/*.pdf"))


def test_a_suite_on_the_tiny_model(tmp_path):
    output = "output: {type: object, required: [body], properties: {body: {type: string, minLength: 9}}}"
    (tmp_path / "poet.md").write_text(f"---\ntools: []\nmax_tokens: 400\n{output}\n---\nWrite a poem.")
    arms = "arms: {plain: {}, again: {}}"
    (tmp_path / "s.yaml").write_text(
        f"agent: poet.md\ndelivers: poem.md\nrepeats: 1\njudge: {{passes: 2}}\n{arms}\ncases: {{sea: The sea.}}"
    )
    done = call(sys.executable, "-m", "onetask", "-C", tmp_path, "eval", "s.yaml", "--model", "tiny")
    results = json.loads((tmp_path / "evals/s/results.json").read_text())
    assert [(run["ended"], len(run["passes"]), len(run["requirements"])) for run in results["runs"]] == [
        ("done", 2, 2)
    ] * 2
    assert "Unresolved" in done.stdout and "nonsense" in done.stdout and done.stderr.count("Starting tiny") == 1


@pytest.mark.longest
def test_the_main_job_on_the_tiny_model(tmp_path):
    agents = (sys.executable, "-m", "onetask", "-C", tmp_path)
    call(*agents, "init")
    brief = tmp_path / "workspaces/course/brief.md"
    brief.write_text(brief.read_text().replace("units: 2\nminutes: 180", "units: 1\nminutes: 90"))
    (tmp_path / "prompts/models.yaml").write_text("tiny: {longest_text: 8}")  # less to write, and less to read again
    call(*agents, "run", "course", "--milestone", "m3", "--model", "tiny", "--draft")
    assert all(verdict["model"] == "tiny" and verdict["passes"] == 1 for verdict in verdicts(tmp_path, units=1))


def test_the_converted_model_still_knows_what_it_was_taught(tmp_path):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts/plain.md").write_text("---\ntools: []\nmax_tokens: 30\n---\n")
    greedy = "tiny: {id: 'local:HuggingFaceTB/SmolLM2-135M-Instruct', window: 512, server_arguments: [--temp, '0']}"
    (tmp_path / "prompts/models.yaml").write_text(greedy)
    result = asyncio.run(
        invoke_subagent("plain", "What is the capital of France?", model="tiny", project=tmp_path, trust=True)
    )
    assert "Paris" in result.text
