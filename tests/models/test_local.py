"""The local server's life, and prompts that do not fit its window."""

from pathlib import Path

import httpx
import huggingface_hub
import pytest

from onetask import OnetaskError
from onetask.cli.terminal import LiveProgress, Progress
from onetask.models import local
from support.home import FLOW, is_gone, page, wait_until
from support.wire import Refuse

LOCAL = ("--model", "local:weights.gguf")


@pytest.fixture
def started(home, llama_server):
    def ready(request):
        return httpx.Response(200 if llama_server.exists() and llama_server.read_text() else 503, json={})

    home.router["props"].mock(side_effect=ready)
    return lambda: llama_server.read_text().split()


@pytest.mark.parametrize(("reply", "code"), [(None, 0), (Refuse(400), 1)])
def test_it_serves_on_loopback_with_a_one_time_key_and_is_stopped(home, started, reply, code):
    home.scripts["lister"] = lambda asked, number: reply
    home.run(*LOCAL, exits=code)
    pid, key, users_key, *arguments = started()
    assert arguments[arguments.index("--host") + 1] == "127.0.0.1"
    assert len(key) > 20 and key not in arguments and users_key == "none"
    assert home.sent[0].headers["authorization"] == f"Bearer {key}"
    assert is_gone(pid)


def test_it_is_stopped_even_by_kill_9(home, llama_server):
    process = home.start("http://127.0.0.1:9", "run", "guide", *LOCAL)
    wait_until(lambda: llama_server.exists() and llama_server.read_text())
    pid = llama_server.read_text().split()[0]
    assert not is_gone(pid)
    process.kill()
    wait_until(lambda: is_gone(pid))


def test_a_server_that_dies_is_reported_with_its_last_words(home, llama_server):
    (llama_server.parent / "bin/llama-server").write_text("#!/bin/sh\necho bad magic\nexit 1\n")
    home.router["props"].respond(503)
    home.run(*LOCAL, exits=1)
    assert "bad magic" in home.err


def test_a_model_file_is_remembered_without_an_absolute_path(home, started):
    home.run("--milestone", "m1", "--model", f"local:{home.root}/weights.gguf")
    assert str(home.root) not in home.read("workspaces/guide.record.jsonl")
    assert "scribe p1" in home.run()
    assert home.sent[0].body["model"] == "weights.gguf"


def test_a_missing_model_file_is_named(home, llama_server):
    home.run("--model", "local:models/none.gguf", exits=2)
    assert "no model file models/none.gguf" in home.err


def test_a_prompt_too_long_names_its_files_and_only_a_draft_shortens_what_is_read(home, started):
    home.write("workspaces/guide/brief.md", "Over and under. " * 10_000)
    assert home.run(*LOCAL, exits=2) == []
    assert "brief.md (160,000)" in home.err and "--draft" in home.err
    home.run("--draft")
    assert "shortened brief.md" in home.err and "shortened for a draft" in home.sent[0].text


def test_a_draft_never_shortens_what_is_judged(home, started):
    home.scripts["scribe p1"] = lambda asked, number: page("Over and under. " * 10_000)
    assert "critic p1" not in home.run(*LOCAL, "--draft", exits=2)
    assert "pages/p1.md (160," in home.err


def test_a_verdict_says_that_its_reading_was_shortened(home, started):
    home.write("workspaces/guide/brief.md", "Over and under. " * 10_000)
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml, brief.md]")
    home.run(*LOCAL, "--draft")
    assert home.verdicts("guide/whole-review")[0]["shortened"] == ["brief.md"]


def test_a_remembered_tiny_gives_way_once_there_is_a_key(home, started, monkeypatch):
    monkeypatch.setattr(local, "find_weights", lambda name, root, sink: root / "weights.gguf")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    home.run("--milestone", "m1", "--model", "tiny")
    assert home.sent[0].schema["properties"]["pages"]["items"]["properties"]["title"]["maxLength"] == 40
    assert home.run("--milestone", "m1") == []
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-key")
    home.run("--milestone", "m1")
    assert home.sent[0].body["model"] == "claude-sonnet-5-6"
    assert "pages.yaml, shown above" not in home.sent[0].text, "a new model starts afresh"


def test_a_repository_gives_its_4_bit_file(monkeypatch):
    names = ["README.md", "a-BF16-00001-of-00002.gguf", "a-Q8_0.gguf", "a-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf"]
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda repository: names)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda repository, file, **_: file)
    assert local.find_weights("someone/a-GGUF", Path(), print) == Path("a-Q4_K_M.gguf")


def test_a_download_has_a_bar_in_a_pipe_and_in_a_terminal(capsys, monkeypatch):
    def download(repository, file, tqdm_class):
        with tqdm_class(total=80_000_000, mininterval=0) as bar:
            bar.update(20_000_000)
        return file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    for progress in (Progress(), live := LiveProgress()):
        local.find_weights("someone/a-GGUF/a.gguf", Path(), progress)
    live.live.console.print(live.live.get_renderable())
    piped, panel = capsys.readouterr().err.split("a-GGUF/a.gguf\n")[-2:]
    assert "[##        ] 20 of 80 MB" in piped and "━━━" in panel and "20 of 80 MB" in panel


def test_llama_cpp_is_installed_once_and_a_failure_says_what_to_do(home, monkeypatch):
    installs = []

    async def install(folder):
        installs.append(folder)
        (folder / "bin").mkdir(exist_ok=True)
        (folder / "bin/llama-server").touch()
        if len(installs) == 1:
            raise RuntimeError("the download broke off")

    monkeypatch.setattr(local, "_install", install)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(OnetaskError, match=r"broke off.*put llama-server on PATH"):
        local.find_server(print)
    assert local.find_server(print) == local.find_server(print) == installs[0] / "bin/llama-server"
    assert len(installs) == 2
