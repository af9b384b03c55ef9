"""`agents serve` finds or makes a project, opens a browser, and keeps its link from one start to the next."""

import socket
import stat
import sys
import threading
import webbrowser
from urllib.parse import urlsplit

import pytest

from onetask.cli import share
from onetask.project import Project
from onetask.project.trust import trust_folder
from onetask.web.saved_link import SavedLink
from onetask.web.server import Server
from support.browser import press, watched
from support.page import Site
from support.standin import serving
from support.wire import use


@pytest.fixture
def serve(home, monkeypatch):
    """Starts the page and stops it at once. Returns its link."""
    monkeypatch.setattr(Server, "run", lambda server: server._server.close())
    monkeypatch.setattr(share, "stop_signals", list)

    def serve(*flags, exits=0):
        home.agents("serve", *flags, exits=exits)
        return home.out.strip()

    return serve


@pytest.fixture
def opened(monkeypatch):
    """Returns the links that a browser was asked to open, once it has been."""
    links, before = [], set(threading.enumerate())
    monkeypatch.setattr(webbrowser, "open", links.append)

    def opened():
        for thread in (one for one in set(threading.enumerate()) - before if not one.name.startswith("waitress")):
            thread.join(5)
        return links

    return opened


@pytest.mark.parametrize("here", [".", "Desktop", "Downloads/onetask"])
def test_outside_a_project_it_makes_one_in_the_home_and_finds_it_again(home, serve, monkeypatch, tmp_path, here):
    for folder in ("workspaces", "Desktop", "Downloads/onetask/workspaces/course", "Downloads/onetask/runtime/onetask"):
        (tmp_path / folder).mkdir(parents=True)
    before, usual = set(tmp_path.rglob("*")), tmp_path / "onetask-work"
    monkeypatch.chdir(tmp_path / here)
    link = serve()
    assert f"Made a project for your work in {usual}" in home.err
    assert {path.relative_to(tmp_path).parts[0] for path in set(tmp_path.rglob("*")) - before} == {
        ".config",
        usual.name,
    }
    monkeypatch.chdir(tmp_path / "Desktop")
    assert serve() == link and f"Your work is in {usual}" in home.err
    assert Site(usual).open("new").all("//input[@name='workflow']/@value") == ["course"]


def test_the_project_here_or_the_one_that_is_named_comes_first(home, serve, tmp_path):
    link = serve()
    assert f"Your work is in {home.root}" in home.err
    assert serve("-C", str(tmp_path / "year 8")) != link and (tmp_path / "year 8/workspaces").is_dir()
    assert not (tmp_path / "onetask-work").exists()


@pytest.mark.parametrize(
    ("at_desktop", "flags", "opens"),
    [(True, [], True), (True, ["--no-open"], False), (False, [], False), (False, ["--open"], True)],
)
def test_the_browser_opens_for_a_person_or_when_asked(serve, opened, monkeypatch, at_desktop, flags, opens):
    if at_desktop:
        monkeypatch.setattr(share, "_is_at_a_desktop", lambda: True)
    link = serve(*flags)
    assert opened() == [link] * opens


def test_a_second_start_leads_to_the_page_that_is_running(home, serve, opened):
    link, running = serve(), SavedLink(Project(home.root))
    assert running.claim()
    assert serve("--open") == link and opened() == [link] and "already running" in home.err
    for flag in ("--new-link", "--trust", "--port=1"):
        assert serve(flag, exits=2) == "" and "Stop it with Ctrl-C" in home.err


def test_the_link_lasts_until_it_is_renewed_or_its_port_is_taken(home, serve):
    first = urlsplit(serve())
    assert urlsplit(serve()) == first
    renewed = urlsplit(serve("--new-link"))
    assert renewed.port == first.port and renewed.path != first.path and "That link is new" in home.err
    with socket.create_server(("127.0.0.1", first.port)):
        moved = urlsplit(serve())
    assert moved.port != first.port and moved.path != renewed.path and urlsplit(serve()) == moved


def test_a_token_is_never_shared_between_a_private_start_and_one_that_others_can_reach(serve, monkeypatch):
    private = serve()
    with monkeypatch.context() as patch:
        patch.setattr("ipaddress.IPv4Address.is_loopback", False)  # so that the test opens no port to the network
        public = [serve(), serve()]
    links = [urlsplit(link) for link in (private, *public, serve())]
    assert len({link.path for link in links}) == 4 and len({link.port for link in links}) == 1


def test_the_link_is_kept_where_only_its_owner_can_read_it(home, serve, tmp_path):
    token = urlsplit(serve()).path.strip("/")
    [file] = [path for path in tmp_path.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]
    assert not file.is_relative_to(home.root)
    assert [stat.S_IMODE(one.stat().st_mode) for one in (file, file.parent)] == [0o600, 0o700]
    file.write_bytes(b"LINK=http://127.0.0.1:port/\xff")
    assert serve().startswith("http://127.0.0.1:")


@pytest.mark.skipif(sys.platform != "linux", reason="It moves the user's settings with XDG_CONFIG_HOME.")
def test_an_agent_cannot_read_the_link_even_if_it_works_above_the_settings(home, serve, calls, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home.root / "settings"))
    token = urlsplit(serve()).path.strip("/")
    [file] = trust_folder().rglob("*.env")
    uses = use("Read", file_path=str(file)), use("Bash", command=f"cat {file}; ls {file.parent}")
    read, listed = calls(*uses, header="tools: Read, Bash")
    assert read.startswith("!") and file.name in listed and token not in read + listed


def test_a_wrong_link_gets_a_page_that_says_what_to_do(home):
    reply = Site(home.root).client.get("/an-old-token/w/guide/")
    assert (reply.status_code, reply.mimetype) == (403, "text/html") and "Open the whole link" in reply.text
    assert "-token" not in reply.text and "guide" not in reply.text


@pytest.mark.slow
def test_an_open_tab_goes_on_after_a_restart_with_what_was_typed(home, browser):
    with serving(home.answer) as url:
        first = home.start(url, "serve")
        link = first.stdout.readline().decode().strip()
        origin = link.rsplit("/", 2)[0]
        with watched(browser, origin) as page:
            page.goto(f"{link}settings")
            page.get_by_label("Claude Haiku").check()
            page.evaluate("localStorage.setItem('kept', 'a draft')")
            assert home.start(url, "serve").communicate()[0].decode().strip() == link
            first.kill()
            first.wait()
            assert home.start(url, "serve").stdout.readline().decode().strip() == link
            press(page, "Use this model")
            assert "New work will use" in page.inner_text("main") and page.get_by_label("Claude Haiku").is_checked()
            assert page.evaluate("localStorage.getItem('kept')") == "a draft"
            page.goto(f"{origin}/wrong/")
            assert page.inner_text("h1") == "This link does not open onetask"
