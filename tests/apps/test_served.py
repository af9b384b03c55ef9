"""The boot check and the Browser tool, in real Chromium."""

import asyncio
import base64
import io
import socket

import pytest
from PIL import Image

from onetask.apps.boot import _load, booting
from onetask.project import limits
from onetask.sandbox import Area, Consent, Writable
from onetask.sandbox.shell import Shell
from onetask.tools.browser import new_tab
from support.app import OPEN, Crew, counter
from support.wire import together, use

pytestmark = pytest.mark.slow
STATIC = 'exec python3 -m http.server "$PORT" --bind 127.0.0.1'
DRAWN = 'c.getContext("2d").fillRect(5, 5, 50, 50)'


def serving(folder, page, build="", start=STATIC, network=False):
    show(folder, page)
    area = Area(folder, folder, Writable([folder]), network=network)
    return booting([build], [start], area, Consent(), has_browser=True)


def show(folder, page):
    (folder / "index.html").write_text(f"<!doctype html><title>Tally</title><body>{page}")


def boot(*arguments, **options):
    async def run():
        async with serving(*arguments, **options) as found:
            return found

    return asyncio.run(run())


def test_what_boots_and_what_does_not(tmp_path, monkeypatch):
    """The first page has a whole boot check. The others are loaded by its browser, from its server."""
    first = "Hello <script>console.error('Only said.')</script><img src=gone.png>"
    others = [
        (f"<canvas id=c></canvas><script>setTimeout(() => {DRAWN}, 1200)</script>", "", ""),
        ("<p id=p></p><script>p.attachShadow({mode: 'open'}).innerHTML = '<b>Hi</b>'</script>", "", ""),
        ("<canvas></canvas>", "blank", ""),
        ("<style>html {height: 100%; background: linear-gradient(red, blue)}</style><div></div>", "blank", ""),
        (
            "<p style='color: white'>Hello</p><script src='https://cdn.invalid/a.js'></script>",
            "blank",
            "[blocked] https",
        ),
        ("Hello <script>setTimeout(() => Promise.reject(Error('Late.')), 300)</script>", "error", "Error: Late."),
    ]

    async def load_each():
        async with serving(tmp_path, first) as app:
            assert app.failure == "" and "[error] Only said." in app.words and "127.0.0.1:" not in app.words
            for page, failure, words in others:
                monkeypatch.setattr(limits, "APP_PAINT_SECONDS", 0.5 if failure == "blank" else 10)
                show(tmp_path, page)
                async with new_tab(app.browser, app.origin) as tab:
                    found = await _load(tab)
                assert found.failure == failure and words in found.words and "127.0.0.1:" not in found.words, page

    asyncio.run(load_each())


@pytest.mark.parametrize(
    ("page", "failure", "words"),
    [
        ("Hello <script src=gone.js></script>", "error", "GET /gone.js: 404"),
        ("Hello <script>for (;;);</script>", "frozen", ""),
    ],
)
def test_a_page_that_does_not_load_fails_the_whole_check(tmp_path, monkeypatch, page, failure, words):
    monkeypatch.setattr(limits, "BROWSER_SECONDS", 2 if failure == "frozen" else 30)
    found = boot(tmp_path, page)
    assert found.failure == failure and words in found.words and "127.0.0.1:" not in found.words


@pytest.mark.parametrize(
    ("commands", "failure"),
    [
        ({"build": "echo Broken; false"}, "build"),
        ({"build": "echo Broken; sleep 60"}, "slow-build"),
        ({"start": "echo Broken"}, "server"),
        ({"start": "echo Broken; sleep 60"}, "slow-server"),
    ],
)
def test_a_build_or_a_server_that_fails_is_quoted(tmp_path, monkeypatch, commands, failure):
    for name in ("APP_BUILD_SECONDS", "APP_START_SECONDS") if "slow" in failure else ():
        monkeypatch.setattr(limits, name, 2)
    found = boot(tmp_path, "Hello", **commands)
    assert (found.failure, found.words) == (failure, "Broken")


def test_the_build_has_the_network_and_the_server_has_none(tmp_path, listener):
    assert boot(tmp_path, "Hello", listener, f"{listener} || {STATIC}", network=True).failure == ""


def test_with_no_loopback_of_its_own_a_server_needs_the_network(tmp_path, monkeypatch):
    async def none(shell):
        return []

    monkeypatch.setattr(Shell, "share_loopback", none)
    assert boot(tmp_path, "Hello", network=True).failure == ""
    with pytest.raises(Exception, match="Install util-linux"):
        boot(tmp_path, "Hello")


def browse(home, page, *actions):
    uses = [use("Browser", action=action, **more) for action, more in (("open", {}), *actions)]
    home.scripts[""] = Crew([{**counter("One"), "index.html": page}], [8], [together(*uses)])
    home.agents("run", "build", "Count sheep.")
    return home.sent[-1].outcomes[1:]


def test_each_action(home):
    page = """<!doctype html><body style="height: 3000px"><input aria-label=Name><select><option>A<option>B</select>
        <button onclick="console.log('Asked'); say(prompt('Who?'))">Ask</button><button onclick="oops()">Break</button>
        <b id=from draggable=true onmouseenter="say('hovered')">From</b>
        <i id=to ondragover="return false" ondrop="say('dropped')">To</i><p id=out></p>
        <script>const say = (words) => { out.textContent = `[${words}]` };
        onkeydown = (e) => say(e.key + document.querySelector("input").value); onscroll = () => say("scrolled");
        onchange = (e) => e.target.tagName == "SELECT" && say(e.target.value);
        onresize = () => say(innerWidth)</script>"""
    wanted = [
        (("type", {"target": "e2", "text": "Ana", "keys": ["Enter"]}), "[EnterAna]"),
        (("keys", {"keys": ["Backspace", "ArrowLeft"]}), "[ArrowLeftAn]"),
        (("select", {"target": "select", "text": "B"}), "[B]"),
        (("click", {"target": 'role=button[name="Ask"]', "text": "Bo"}), "[Bo]"),
        (("click", {"target": "text=Break"}), "[uncaught] ReferenceError: oops"),
        (("wait", {"ms": 10}), "unchanged"),
        (("hover", {"target": "#from"}), "[hovered]"),
        (("drag", {"target": "#from", "to": "#to"}), "[dropped]"),
        (("scroll", {}), "[scrolled]"),
        (("read", {"size": "phone"}), "[390]"),
        (("console", {}), "[log] Asked"),
        (("click", {"target": "#none"}), "!That failed"),
        (("click", {"target": "e99"}), "!Nothing is e99 any more"),
        (("type", {}), "!The arguments are wrong"),
    ]
    outcomes = browse(home, page, *(action for action, _ in wanted))
    assert [(words, got) for (_, words), got in zip(wanted, outcomes, strict=True) if words not in got] == []


def test_a_long_page_is_told_by_its_changes_and_shown_in_parts_that_can_be_read(home, monkeypatch):
    monkeypatch.setattr(limits, "BROWSER_PICTURES", 3)
    page = "<p>A sheep grazes here.</p>" * 300 + '<p hidden>Add</p><button onclick="this.textContent = 1">Add</button>'
    shot = ("screenshot", {"size": "phone", "full_page": True})
    clicked, _, refused = browse(home, page, ("click", {"target": "text=Add"}), shot, shot)
    assert '\n+ button "1"' in clicked and len(clicked) < 400 and "all of your pictures" in refused
    shown = [base64.b64decode(one["source"]["data"]) for one in home.sent[-1].results[-2]["content"][1:]]
    assert [Image.open(io.BytesIO(raw)).size for raw in shown] == [(390, 1568)] * 3


def test_a_page_that_freezes_can_be_opened_again(home, monkeypatch):
    def waiting(seconds, reply):
        """The tab keeps its own limit for a click, so this shortens only the waits for the frozen page."""
        return lambda asked: monkeypatch.setattr(limits, "BROWSER_ACTION_SECONDS", seconds) or reply

    page = '<button onclick="setTimeout(() => { for (;;); }, 50)">Spin</button>'
    click = use("Browser", action="click", target="button")
    browsing = [OPEN, waiting(0.5, click), waiting(limits.BROWSER_ACTION_SECONDS, OPEN)]
    home.scripts[""] = Crew([{"index.html": page}], [8], browsing)
    home.agents("run", "build", "Count sheep.")
    _, frozen, again = home.sent[-1].outcomes
    assert "stopped answering" in frozen and "Spin" in again


def test_the_browser_reaches_the_app_and_nothing_else(home):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        port = tcp.getsockname()[1]
        other = f"127.0.0.1:{port}"
        page = f"""<a href="http://{other}/">Leave</a> <a href="http://localhost:{port}/" target=_blank>Beside</a>
            <img src="http://{other}/a.png"><iframe src="http://{other}/"></iframe><script>
            fetch("http://{other}/").catch(() => 0); new WebSocket("ws://{other}/");
            new Worker(URL.createObjectURL(new Blob([`fetch("http://{other}/").catch(() => 0)`])));
            const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.1:{udp.getsockname()[1]}"}}]}});
            peer.createDataChannel(""); peer.setLocalDescription()</script>"""
        paths = [("open", {"path": path}) for path in (f"http://{other}/", f"//{other}", "file:///etc/hostname")]
        clicks = [("click", {"target": "text=Beside"}), ("open", {}), ("click", {"target": "text=Leave"})]
        outcomes = browse(home, page, *paths, ("open", {"path": f"@{other}/"}), ("open", {}), *clicks)
        assert all("nothing else can be reached" in one for one in outcomes[:3]) and "left the app" in outcomes[-1]
        for listener, take in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()
