"""A teacher gives their key, chooses a model and adds the examples, all on the page."""

import os
import subprocess
import sys

import httpx2
import keyring.core
import pytest

from onetask import MissingRequirement, Workspace
from onetask.models import keys
from onetask.web import settings
from support.browser import press, watched
from support.home import REPOSITORY, wait_until
from support.page import ORIGIN, TOKEN, Site
from support.standin import StandIn
from support.wire import Refuse

GIVEN, OTHER = "sk-ant-made-up-given", "sk-ant-made-up-other"


@pytest.fixture
def anthropic(home, monkeypatch):
    """A stand-in for Anthropic, on a machine that has no key and no keyring."""
    home.router.stop()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    with StandIn(home.answer, bills=False) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        yield server
    keys.saved_key.cache_clear()


@pytest.fixture
def ring(anthropic, monkeypatch, tmp_path):
    """The file in which the machine's keyring has its one password."""
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "support.keyrings.FileKeyring")
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY / "tests"))
    return tmp_path / "keyring"


def give(home, key=GIVEN, status=200):
    return Site(home.root).open("settings").press("Check and keep", status, secret=key)


def keys_sent(home):
    return {httpx2.Headers(asked.headers)["authorization"].removeprefix("Bearer ") for asked in home.requests}


def files_with(key, folder):
    return [path for path in folder.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]


def test_a_key_is_kept_only_in_the_keyring_where_the_command_line_finds_it(home, ring, tmp_path):
    assert "Anthropic charges" in Site(home.root).open("settings").text and not settings.has_key()
    tab = give(home, f" \u201c{GIVEN}\u201d\n")
    assert "kept in this computer's password store" in tab.text and GIVEN not in tab.reply.text
    assert settings.has_key() and not home.requests
    home.run()
    assert keys_sent(home) == {GIVEN} and files_with(GIVEN, tmp_path) == [ring] and GIVEN not in os.environ.values()


def test_a_key_can_be_replaced_and_forgotten(home, anthropic, ring):
    give(home)
    assert keys.saved_key() == GIVEN
    tab = give(home, OTHER)
    anthropic.lists_models = Refuse(401, "authentication_error", "invalid x-api-key")
    give(home, "sk-ant-a-mistake", 400)
    assert keys.saved_key() == OTHER
    assert "Paste your key" in tab.press("Forget my key").text and not ring.exists() and not settings.has_key()


@pytest.mark.parametrize(
    ("key", "reply", "why"),
    [
        (GIVEN, Refuse(401, "authentication_error", f"invalid x-api-key {GIVEN}"), "does not know that key"),
        (GIVEN, Refuse(403, "permission_error", "no"), "does not allow that key"),
        (GIVEN, Refuse(400, "invalid_request_error", "Your credit balance is too low"), "has no credit"),
        (GIVEN, Refuse(529, "overloaded_error", "Overloaded"), "in a few minutes"),
        (GIVEN, "<h1>Sign in to the school's network</h1>", "could not be reached"),
        (GIVEN, None, "could not be reached"),
        ("sk-ant-api03-R2D...igAA", "", "not a whole key"),
        ("my key is sk-ant-é", "", "not a whole key"),
    ],
)
def test_a_key_that_fails_is_explained_and_neither_kept_nor_shown(home, anthropic, ring, key, reply, why):
    anthropic.lists_models = reply
    tab = give(home, key, 400)
    assert why in tab.all("//main//*[@role='alert']")[0] and key not in tab.reply.text
    assert not ring.exists() and not settings.has_key()


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_with_no_keyring_the_key_is_held_for_this_start(home, anthropic, monkeypatch, tmp_path, backend):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", f"keyring.backends.{backend}.Keyring")
    tab = give(home)
    assert "only until onetask is closed" in tab.text and settings.has_key() and not files_with(GIVEN, tmp_path)
    tab.press("Forget my key")
    assert not settings.has_key()


def test_a_run_gets_a_held_key_but_has_none_in_its_environment(home, anthropic):
    give(home)
    script = "import os; from onetask.cli import execute; print(execute(['run', 'guide']), *os.environ.values())"
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert keys_sent(home) == {GIVEN} and anthropic.url in said and GIVEN not in said


def test_the_environment_comes_before_the_keyring_but_after_a_key_that_was_just_given(home, ring, monkeypatch):
    give(home)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    home.agents("invoke", "scribe", "Write.")
    assert keys_sent(home) == {"from-the-environment"}
    assert "was started with another key" in give(home, OTHER).text
    home.requests.clear()
    home.agents("invoke", "scribe", "Write.")
    assert keys_sent(home) == {OTHER}


@pytest.mark.parametrize("model", ["claude-x", "openai:x"])
def test_a_saved_key_goes_to_no_endpoint_that_a_project_names(home, anthropic, ring, monkeypatch, model):
    give(home)
    home.write("prompts/models.yaml", f"theirs: {{id: '{model}', endpoint: THEIRS}}")
    monkeypatch.setenv("THEIRS_BASE_URL", anthropic.url)
    monkeypatch.setenv("THEIRS_API_KEY", "their-own-key")
    home.agents("invoke", "scribe", "Write.", "--model", "theirs")
    [asked] = home.requests
    assert "their-own-key" in str(asked.headers) and GIVEN not in str(asked.headers)


def test_a_locked_keyring_holds_up_no_status_and_ends_a_run_with_its_mend(home, ring, monkeypatch, tmp_path):
    give(home)
    (locked := tmp_path / "locked").touch()
    script = "import sys; from onetask.cli import execute; print(execute(['status']), 'keyring' in sys.modules)"
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=50).stdout
    assert said.endswith("0 False\n")
    monkeypatch.setattr(keys, "_SECONDS_TO_UNLOCK", 0.05)
    home.run("--dry-run")
    assert home.run(exits=2) == [] and "did not hand over your saved key. Unlock it" in home.err
    tab = Site(home.root).open("settings").press("Forget my key")
    assert "may still have a copy" in tab.text and not settings.has_key()
    locked.unlink()


def test_a_missing_or_refused_key_leads_to_the_settings(home, ring):
    with pytest.raises(MissingRequirement) as missing:
        Workspace("guide", home.root).plan("guide").preparation.require_models()
    assert missing.value.remedy.action == "key" and "export" not in str(missing.value)
    assert missing.value.in_plain_words.endswith("Give your key for Claude under Settings.")
    give(home)
    home.scripts["lister"] = lambda *_: Refuse(401, "authentication_error", f"{GIVEN} is invalid")
    home.run("--json", exits=2)
    assert '"action": "key", "advice": "Give another key under Settings."' in home.out
    assert "Settings in `agents serve`" in home.err and "ANTHROPIC" not in home.err and GIVEN not in home.err


def test_the_chosen_model_is_remembered_outside_the_project(home):
    tab = Site(home.root).open("settings")
    assert settings.chosen_model() is None and "About $2.00 for each $1 that Sonnet would cost" in tab.text
    tab = tab.press("Use this model", model="opus")
    assert settings.chosen_model() == "opus" and tab.all("//input[@checked]/@value") == ["opus"]
    assert not files_with("opus", home.root)
    tab.press("Use this model", 400, model="openai:x")
    tab.press("Use this model", model="sonnet")
    assert settings.chosen_model() is None


def test_the_examples_are_added_as_init_adds_them_but_not_one_that_was_archived(home, tmp_path):
    def listing(root):
        return {path.relative_to(root) for path in root.rglob("*") if "motion" in str(path.relative_to(root))}

    home.agents("init", "--example")
    home.agents("archive", "example")
    home.agents("init", str(tmp_path / "other"), "--examples")
    reply = Site(home.root).client.post(f"/{TOKEN}/examples", headers={"Origin": ORIGIN})
    assert (reply.status_code, reply.location) == (303, f"/{TOKEN}/?done=examples")
    assert listing(home.root) == listing(tmp_path / "other") and not (home.root / "workspaces/example").exists()


@pytest.mark.slow
def test_a_key_typed_in_a_browser_pays_for_the_first_run(home, anthropic, ring, browser):
    link = home.start(anthropic.url, "serve").stdout.readline().decode().strip()
    with watched(browser, link, viewport={"width": 375, "height": 700}) as page:
        page.goto(f"{link}settings")
        page.get_by_label("Paste your key").fill(GIVEN)
        press(page, "Check and keep the key")
        assert "Anthropic accepted your key." in page.inner_text("main")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert GIVEN not in page.url + page.content() + page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    form = {"workflow": "guide", "name": "knots", "brief": "Knots.", "budget": "5"}
    httpx2.post(f"{link}new", data=form, headers={"Origin": link.rsplit("/", 2)[0]}, trust_env=False)
    wait_until(lambda: home.requests)
    assert keys_sent(home) == {GIVEN}
