"""The proxies and package indexes that the user has set, in variables and in their own npm and pip settings.

A project's `.npmrc` or `pip.conf` is never read: an agent, or whoever made the project, could have written it.
"""

from __future__ import annotations

import configparser
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from onetask.sandbox import system
from onetask.sandbox.addresses import THIS_MACHINE, kind_of_name

_INDEX = re.compile(
    r"PIP_((EXTRA_)?INDEX_URL|FIND_LINKS)|UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX)|GOPROXY"
    r"|NPM_CONFIG_(@.+:)?REGISTRY|YARN_(REGISTRY|NPM_REGISTRY_SERVER)|COREPACK_NPM_REGISTRY",
    re.I,
)
_PROXIES = ("npm_config_https_proxy", "npm_config_proxy", "PIP_PROXY", "HTTP_PROXY", "ALL_PROXY")
_URL = re.compile(r"https?://[^\s,|]+")
_OWN_LOOPBACK = "localhost,127.0.0.1,::1,0.0.0.0"
Endpoint = tuple[str, int]


@dataclass(frozen=True)
class Routes:
    """`settings` holds each of them under the name of its variable, wherever it was set."""

    settings: Mapping[str, str]

    @classmethod
    def of_user(cls) -> Routes:
        given = {_spelling(name): value for name, value in sorted(os.environ.items()) if value}
        return cls({**_pip_settings(), **_npm_settings(given), **given})

    @property
    def indexes(self) -> set[Endpoint]:
        """The hosts and ports that may be reached wherever they are."""
        urls = (url for name, value in self.settings.items() if _INDEX.fullmatch(name) for url in _URL.findall(value))
        return {found for url in urls if (found := endpoint(url))}

    @property
    def loopback_ports(self) -> set[int]:
        """The ports of the indexes that run on this machine."""
        return {port for host, port in self.indexes if kind_of_name(host) == THIS_MACHINE}

    def proxy_for(self, scheme: str, host: str, port: int) -> SplitResult | None:
        """Returns the user's proxy for this host, or None if it is to be reached directly."""
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        exempt = self.settings.get("NO_PROXY") or self.settings.get("npm_config_noproxy", "")
        if kind_of_name(host) == THIS_MACHINE or proxy_bypass_environment(f"{host}:{port}", {"no": exempt}):
            return None
        url = next(filter(None, map(self.settings.get, (f"{scheme.upper()}_PROXY", *_PROXIES))), None)
        try:
            return urlsplit(url if "://" in url else f"http://{url}") if url else None
        except ValueError:
            return urlsplit("malformed:")  # it is refused, and not passed over

    def environment(self, proxy_port: int) -> dict[str, str]:
        """Returns the variables that send a command through our proxy. An index with a password is left out."""
        passed = {
            name: value
            for name, value in self.settings.items()
            if (name == "PIP_TRUSTED_HOST" or (_INDEX.fullmatch(name) and _URL.search(value))) and "@" not in value
        }
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{proxy_port}")
        usual = {**proxies, "NO_PROXY": _OWN_LOOPBACK}
        # A proxy in /etc/pip.conf or a global npmrc would outrank the usual variables.
        tools = ("PIP_PROXY", "npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY")
        lower = {name.lower(): value for name, value in usual.items()}
        return {**passed, **usual, **lower, **dict.fromkeys(tools, proxies["HTTP_PROXY"])}


def endpoint(url: str) -> Endpoint | None:
    """Returns a URL's host and port, or None if it is malformed."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if host := (parts.hostname or "").rstrip(".").encode("idna").decode():
            return host, parts.port or (443 if parts.scheme == "https" else 80)
    return None


def _spelling(name: str) -> str:
    return name.lower() if name.lower().startswith("npm_config_") else name.upper()


def _pip_settings() -> dict[str, str]:
    home, found = Path.home(), dict[str, str]()
    shared = [Path(one, "pip/pip.conf") for one in os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep)]
    own = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "pip/pip.conf")
    mac = home / "Library/Application Support/pip/pip.conf"
    named = Path(os.environ.get("PIP_CONFIG_FILE", ""))
    for file in (*shared, Path("/etc/pip.conf"), home / ".pip/pip.conf", own, mac, named):
        parser = configparser.RawConfigParser()
        with suppress(configparser.Error):
            parser.read_string(_text(file))
        for section in filter(parser.has_section, ("global", "install")):
            found |= {
                f"PIP_{key.upper().replace('-', '_')}": " ".join(text.split()) for key, text in parser.items(section)
            }
    return found


def _npm_settings(given: Mapping[str, str]) -> dict[str, str]:
    """A registry that needs a login is left out, since a command is given no token."""
    node = system.program("node")
    beside_node = Path(node).resolve().parents[1] / "etc/npmrc" if node else ""
    files = (
        given.get("npm_config_globalconfig", beside_node),
        given.get("npm_config_userconfig", Path.home() / ".npmrc"),
    )
    text = "\n".join(_text(Path(one)) for one in ("/etc/npmrc", *files))
    text = re.sub(r"\$\{(\w+)\}", lambda name: os.environ.get(name[1], ""), text)
    pairs = dict(re.findall(r"""(?m)^[ \t]*([^\s=;#]+)[ \t]*=[ \t]*["']?([^\s"']+)""", text))
    logins = {endpoint(f"https:{key.rpartition(':')[0]}") for key in pairs if key.startswith("//")}
    return {
        f"npm_config_{key.replace('https-proxy', 'https_proxy')}": value
        for key, value in pairs.items()
        if not (key.endswith("registry") and endpoint(value) in logins) and value not in ("null", "false")
    }


def _text(file: Path) -> str:
    """A relative path is not followed, since it would lead into the project."""
    with suppress(OSError):
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_absolute() else ""
    return ""
