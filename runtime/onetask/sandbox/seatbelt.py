"""The sandbox on macOS: the arguments with which `sandbox-exec` holds a command to its area."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from onetask.sandbox.area import Area
from onetask.sandbox.toolchains import SYSTEM, answer_keys, cloud_secrets, home_secrets, toolchains

_SYSTEM = (*SYSTEM, "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library", "/dev")
_DEVELOPER = ("/Applications/Xcode.app", "/private/var/select", "/private/var/db/timezone", "/private/var/db/dyld")
_BASE = """(version 1)
(deny default)
(allow process-exec process-fork file-read-metadata ipc-posix-sem ipc-posix-shm sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"""
_NETWORK = """(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd"))"""
_CERTIFICATES = '(allow mach-lookup (global-name "com.apple.trustd.agent"))'


def listening_ports() -> set[int]:
    """Returns the ports on which this machine's programs listen now."""
    listed = subprocess.run(["/usr/sbin/netstat", "-an", "-p", "tcp"], capture_output=True, text=True, check=False)
    return ports_in(listed.stdout)


def ports_in(netstat: str) -> set[int]:
    return {int(port) for port in re.findall(r"\.(\d+)\s+\*\.\*\s+LISTEN", netstat)}


def arguments(area: Area, temporary: Path, closed_ports: Iterable[int] = ()) -> list[str]:
    """Of the rules that fit an act, the last decides. Paths are parameters, so none is ever parsed as a rule.

    A Mac has one loopback for all. A command needs it for its own servers and the proxy, so just `closed_ports` are
    denied, unless it has the whole network.
    """
    rules, values = [_BASE, *([_CERTIFICATES] if area.network else [])], list[str]()
    closed = [f'(deny network-outbound (remote ip "localhost:{port}"))' for port in sorted(closed_ports)]
    rules += [_NETWORK] if area.network is True else closed

    def add(rule: str, places: Iterable[Path], kind: str = "subpath") -> None:
        for place in places:
            rules.append(f'({rule} ({kind} (param "P{len(values)}")))')
            values.append(f"P{len(values)}={place.resolve()}")

    tools, secrets = toolchains(area.root), [*home_secrets(area.root), *cloud_secrets()]
    add("allow file-read*", map(Path, (*_SYSTEM, *_DEVELOPER)))
    add("deny file-read-data", (Path.home(), area.project, Path("/Library/Keychains")))
    add("allow file-read* file-read-data", (area.root, *area.shown, temporary))
    add("allow file-write*", [temporary])
    add("allow file-write*", area.writable.files, "literal")
    add("deny file-read-data", secrets)
    add("allow file-read* file-read-data", tools)
    add("deny file-read-data", (*answer_keys(), *area.hidden))
    for place in sorted({*area.writable.folders, *area.writable.barred}, key=lambda one: len(one.parts)):
        add("deny file-write*" if place in area.writable.barred else "allow file-write*", [place])
    add("deny file-write*", (*tools, *secrets, *area.hidden))
    add(
        "deny file-write-unlink",
        {*area.writable.folders, *(one for barred in (*area.writable.barred, *area.hidden) for one in barred.parents)},
        "literal",
    )
    return [*(word for value in values for word in ("-D", value)), "-p", "\n".join(rules)]
