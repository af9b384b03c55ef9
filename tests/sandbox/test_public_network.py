"""`network: public`: what the proxy lets through and what it refuses. Every server here is the test's own."""

import asyncio
import socket
import subprocess
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest

from onetask import sandbox
from onetask.library import Library
from onetask.project import Project
from onetask.sandbox import Area, Consent, confinement, proxy
from onetask.sandbox.proxy import METADATA, PRIVATE, THIS_MACHINE, NetworkSettings, kind_of_address, kind_of_name
from onetask.sandbox.shell import Shell, serving
from onetask.workflow.load import load_workflow
from support.home import FLOW, REPOSITORY, bash, by_results, descendants, is_gone, wait_until
from support.sockets import in_a_process
from support.wire import Say

PUBLIC = "network: public"


@pytest.fixture(autouse=True)
def no_routes_of_this_machine(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "pip_index_url", "npm_config_registry"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.fixture
def step(step):
    """The tests' own workflows ask for the network, which takes the user's consent."""
    return partial(step, flags=["--trust"])


@contextmanager
def web_server():
    """Yields its port and the requests that it has had. As a proxy, it answers for every host itself."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.requestline, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))))
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\nConnection: close\r\n\r\nserved")

        do_POST = do_GET

        def do_CONNECT(self):
            seen.append((self.requestline, self.headers, b""))
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self.handle_one_request()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port, seen
        server.shutdown()


@pytest.fixture
def server():
    with web_server() as found:
        yield found


@pytest.fixture
def names(monkeypatch):
    """The only names that resolve."""
    known = {"localhost": ["127.0.0.1"], "127.0.0.1": ["127.0.0.1"]}

    async def resolve(host):
        return [ip_address(one) for one in known.get(host, [])]

    monkeypatch.setattr(proxy, "resolve", resolve)
    return known


def fetch(url, flags=""):
    return bash(f"echo x > site/a; curl -sS --max-time 20 {flags} '{url}'")


def by_proxy(url, flags=""):
    return fetch(url, f"--noproxy '' {flags}")


@pytest.mark.parametrize(
    ("kind", "hosts"),
    [
        (THIS_MACHINE, "127.0.0.1 127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1 127.1 0x7f000001 2130706433 a.localhost"),
        (METADATA, "169.254.169.254 168.63.129.16 100.100.100.200 fd00:ec2::254 64:ff9b::a9fe:a9fe metadata.goog"),
        (PRIVATE, "10.1.2.3 172.31.0.1 192.168.1.1 100.64.0.1 169.254.0.9 224.0.0.1 255.255.255.255 198.18.0.1"),
        (PRIVATE, "fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 2002:0a00:1:: ::10.0.0.1 nas printer.local a.internal"),
        (None, "93.184.216.34 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808 example.org"),
    ],
)
def test_hosts_are_sorted_without_a_connection(kind, hosts):
    assert {host: kind_of_name(host) for host in hosts.split()} == dict.fromkeys(hosts.split(), kind)


def test_a_transparent_proxys_stand_in_address_is_public_only_behind_a_name():
    assert kind_of_address(ip_address("198.18.0.7"), is_from_name=True) is None
    assert kind_of_address(ip_address("10.0.0.7"), is_from_name=True) == PRIVATE


def test_this_machines_ports_are_refused_and_both_agent_and_person_hear_why(home, step, server):
    port, seen = server
    tries = by_proxy(f"http://127.0.0.1:{port}/"), by_proxy(f"http://localhost:{port}/", "--proxytunnel")
    direct, plain, tunnelled = step(fetch(f"http://127.0.0.1:{port}/"), *tries, more=PUBLIC)
    assert not seen and direct.startswith("!")
    assert f"refused 127.0.0.1, port {port}: that is this machine" in plain and "refused localhost" in tunnelled
    assert "that is this machine" in home.err and "--allow-network" in home.err


def test_a_name_is_refused_if_any_of_its_addresses_is_local(step, server, names, monkeypatch):
    port, seen = server
    monkeypatch.setattr(proxy, "_WEB_PORTS", (port,))
    names["mixed.example"] = ["127.0.0.2", "127.0.0.1"]
    monkeypatch.setattr(proxy, "kind_of_address", lambda one, **_: THIS_MACHINE if str(one) == "127.0.0.1" else None)
    monkeypatch.setattr(proxy, "is_own", lambda one: False)
    assert "that is this machine" in step(fetch(f"http://mixed.example:{port}/"), more=PUBLIC)[0] and not seen


def test_an_address_of_this_machine_is_refused_though_it_looks_public(step, server, names, monkeypatch):
    port, seen = server
    monkeypatch.setattr(proxy, "_WEB_PORTS", (port,))
    monkeypatch.setattr(proxy, "kind_of_address", lambda one, **_: None)
    names["me.example"] = ["127.0.0.1"]
    assert "that is this machine" in step(fetch(f"http://me.example:{port}/"), more=PUBLIC)[0] and not seen
    assert not proxy.is_own(ip_address("192.0.2.200"))


def test_a_public_server_is_reached_on_the_ports_of_the_web_alone(step, server, names, monkeypatch):
    port, seen = server
    monkeypatch.setattr(proxy, "_WEB_PORTS", (port,))
    monkeypatch.setattr(proxy, "kind_of_address", lambda one, **_: None)
    monkeypatch.setattr(proxy, "is_own", lambda one: False)
    names["site.example"], url = ["127.0.0.1"], f"http://site.example:{port}/a?b"
    with web_server() as (other, unseen):
        uses = fetch(url, "-d body"), fetch(url, "--proxytunnel"), fetch(f"http://site.example:{other}/")
        posted, tunnelled, refused, unknown = step(*uses, fetch(f"http://gone.example:{port}/"), more=PUBLIC)
    assert posted == tunnelled == "served" and (seen[0][0], seen[0][2]) == ("POST /a?b HTTP/1.1", b"body")
    assert "not a port of the web" in refused and not unseen and "its name was not found" in unknown


@pytest.mark.parametrize(
    ("place", "setting", "variable"),
    [
        ("PIP_INDEX_URL", "URL", "PIP_INDEX_URL"),
        ("NPM_CONFIG_REGISTRY", "URL", "npm_config_registry"),
        ("../.npmrc", "; mine\nregistry = URL\n", "npm_config_registry"),
        ("../.config/pip/pip.conf", "[global]\nextra-index-url =\n  URL\n", "PIP_EXTRA_INDEX_URL"),
    ],
)
def test_the_users_own_index_is_reached_even_on_this_machine(home, step, server, monkeypatch, place, setting, variable):
    setting = setting.replace("URL", f"http://localhost:{server[0]}/simple")
    home.write(place, setting) if "/" in place else monkeypatch.setenv(place, setting)
    uses = (bash(f"echo x > site/a; curl -sS {flags} ${variable}") for flags in ("", "--noproxy ''"))
    assert step(*uses, more=PUBLIC) == ["served", "served"]


def test_a_projects_own_settings_open_nothing(home, step, server, monkeypatch):
    url = f"http://127.0.0.1:{server[0]}/"
    for folder in ("", "workspaces/guide/"):
        home.write(f"{folder}.npmrc", f"registry={url}\nproxy={url}\n")
        home.write(f"{folder}pip.conf", f"[global]\nindex-url = {url}\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", "pip.conf")
    assert "refused" in step(by_proxy(url), more=PUBLIC)[0] and not server[1]


def test_no_password_or_token_reaches_a_command(home, monkeypatch):
    home.write("../.npmrc", "registry=https://a.example/npm/\n//a.example/npm/:_authToken=needle\n")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:needle@b.example/simple")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:needle@c.example")
    passed = str(NetworkSettings.of_user().environment(1))
    assert "needle" not in passed and ".example" not in passed


def test_the_users_proxy_is_used_and_local_targets_are_still_refused(step, server, names, monkeypatch):
    port, seen = server
    for name in ("http_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://me:p%40ss@127.0.0.1:{port}")
    names["local.example"] = ["127.0.0.1"]
    uses = fetch("http://far.example/a"), fetch("http://far.example/", "--proxytunnel"), fetch("http://local.example/")
    plain, tunnelled, *refused = step(*uses, by_proxy(f"http://127.0.0.1:{port}/"), more=PUBLIC)
    assert plain == tunnelled == "served" and all("that is this machine" in one for one in refused)
    assert [one[0][:-9] for one in seen] == ["GET http://far.example/a", "CONNECT far.example:80", "GET /"]
    assert seen[0][1]["Proxy-Authorization"] == seen[1][1]["Proxy-Authorization"] == "Basic bWU6cEBzcw=="


def test_a_second_request_on_one_connection_is_not_passed_on(names):
    with socket.create_server(("127.0.0.1", 0)) as upstream, socket.create_server(("127.0.0.1", 0)) as listener:
        routes, place = (
            NetworkSettings({"HTTP_PROXY": f"127.0.0.1:{upstream.getsockname()[1]}"}),
            listener.getsockname(),
        )
        with closing(proxy.Proxy(routes, {0: listener})), socket.create_connection(place) as client:
            client.sendall(b"GET http://far.example/ HTTP/1.1\r\n\r\nGET http://localhost/ HTTP/1.1\r\n\r\n")
            with upstream.accept()[0] as accepted:
                accepted.shutdown(socket.SHUT_WR)
                passed = accepted.makefile("rb").read()
    assert b"far.example" in passed and b"localhost" not in passed


@pytest.mark.parametrize(
    "sent", [b"\r\n", b"GET / HTTP/1.1", b"CONNECT a:b HTTP/1.1", b"GET http://[/ HTTP/1.1", b"\xff"]
)
def test_a_malformed_request_is_answered(names, sent):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        place = listener.getsockname()
        with closing(proxy.Proxy(NetworkSettings({}), {0: listener})), socket.create_connection(place) as client:
            client.sendall(sent + b"\r\n\r\n")
            assert b"only HTTP and HTTPS" in client.makefile("rb").read()


def test_an_agent_reaches_its_own_server(step, monkeypatch):
    monkeypatch.setattr("onetask.tools.shell._FIRST_LOOK_SECONDS", 0)
    serve = bash("echo mine > site/a; exec python3 -m http.server 8123 --bind 127.0.0.1", run_in_background=True)
    ask = bash("until curl -sf http://localhost:8123/site/a; do sleep 0.1; done", timeout=30_000)
    assert step(serve, ask, more=PUBLIC)[1] == "mine"


def test_a_check_is_held_to_the_same_and_the_flag_gives_the_whole_network(home, step, listener):
    checked = {"header": "tools: []", "writes": "a.md", "more": f'{PUBLIC}, attempts: 1, checks: [run: "{listener}"]'}
    step(Say("Text."), **checked, exits=3)
    home.run("--allow-network")


def test_without_nsenter_nothing_falls_back_to_the_machines_network(home, step, monkeypatch):
    program = sandbox.find_program
    monkeypatch.setattr(sandbox, "find_program", lambda name: None if name == "nsenter" else program(name))

    async def serve():
        with closing(Shell(Consent())) as shell:
            async with serving(shell, ["true"], Area(home.root, home.root, network="public"), {}):
                pass

    with pytest.raises(Exception, match="Install util-linux"):
        asyncio.run(serve())
    step(bash("true"), more=PUBLIC, exits=2)
    assert "Install util-linux" in home.err and not home.sent


@pytest.mark.slow
def test_nothing_of_the_proxy_outlives_a_killed_run(home, step):
    step(more=PUBLIC)
    home.scripts["doer"] = by_results(bash("touch site/begun; sleep 600"))
    with in_a_process(home, "run", "guide", "--trust") as process:
        wait_until((home.root / "workspaces/guide/site/begun").exists)
        started = descendants(process.pid)
        process.kill()
    wait_until(lambda: all(map(is_gone, started)))


def test_an_unedited_copy_of_the_build_that_had_the_whole_network_gives_way(home):
    def networks():
        return [one.network for one in load_workflow(Library(Project(home.root)), "build").entries if one.network]

    earlier = (REPOSITORY / "tests/data/build-with-the-whole-network.yaml").read_text()
    assert networks() == ["public", "public"]
    home.write("prompts/workflows/build.yaml", earlier.replace("\n", "\r\n").encode())
    assert networks() == ["public", "public"]
    home.write("prompts/workflows/build.yaml", earlier.replace("max_iterations: 15", "max_iterations: 5"))
    assert networks() == [True, True]


def test_a_misspelt_network_is_told_its_choices(home):
    home.edit(FLOW, "agent: lister", "agent: lister\n      network: pubic")
    home.run(exits=2)
    assert "public" in home.err


def test_on_a_mac_the_ports_that_were_open_are_denied(tmp_path, monkeypatch):
    listed = "tcp4 0 0 127.0.0.1.5432 *.* LISTEN\ntcp46 0 0 *.80 *.* LISTEN\ntcp4 0 0 ::1.9 ::1.7 ESTABLISHED\n"
    monkeypatch.setattr(subprocess, "run", lambda words, **_: subprocess.CompletedProcess(words, 0, listed))
    area = Area(tmp_path, tmp_path, network="public")
    profile = confinement.seatbelt_arguments(area, tmp_path, confinement.listening_ports())[-1]
    assert profile.count("(deny network-outbound") == 2 and '"localhost:5432"' in profile
    assert "(remote ip)" not in profile
