"""Tells public hosts from this machine, private networks and clouds' metadata services. It connects to nothing."""

from __future__ import annotations

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address

THIS_MACHINE, PRIVATE, METADATA = "this machine", "a private address", "a cloud's metadata service"
# The first kind that holds an address names it. `is_global` is not used, since it differs between Python's releases.
_RANGES = {
    THIS_MACHINE: "0.0.0.0/8 127.0.0.0/8 ::/127",
    METADATA: "169.254.169.254 169.254.170.0/24 168.63.129.16 100.100.100.200 192.0.0.192 fd00:ec2::/32",
    PRIVATE: "10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.19.0.0/16 "
    "224.0.0.0/3 ::/3 2001::/23 4000::/2 8000::/1",
}
_KINDS = [(ip_network(one), kind) for kind, ranges in _RANGES.items() for one in ranges.split()]
# No real host has these. Transparent proxies and package caches answer for public names with them.
_STAND_INS = [ip_network(one) for one in ("192.0.2.0/24", "198.18.0.0/16", "198.51.100.0/24", "203.0.113.0/24")]
_NAT64 = ip_network("64:ff9b::/96")
_PRIVATE_ENDINGS = (".internal", ".local", ".localdomain", ".localhost", ".lan", ".home", ".corp", ".arpa", ".svc")


def kind_of_address(address: Address, is_from_name: bool = False) -> str | None:
    """Returns what an address is, or None if it is public. `is_from_name` means that a host's name resolved to it."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if not is_from_name and any(address in one for one in _STAND_INS):
        return PRIVATE
    return next((kind for network, kind in _KINDS if address in network), None)


def kind_of_name(host: str) -> str | None:
    """Returns what a host is by its name alone, or None if only its addresses can tell."""
    if address := literal(host):
        return kind_of_address(address)
    if host == "localhost" or host.endswith(".localhost"):
        return THIS_MACHINE
    if host in ("metadata.google.internal", "metadata.goog", "metadata.tencentyun.com"):
        return METADATA
    return PRIVATE if "." not in host or host.endswith(_PRIVATE_ENDINGS) else None


def literal(host: str) -> Address | None:
    """Returns the address that a host spells out, in any form that the system accepts, such as 127.1."""
    try:
        return ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def is_own(address: Address) -> bool:
    """True if one of this machine's interfaces has the address, since only then can a socket be bound to it."""
    address = getattr(address, "ipv4_mapped", None) or address
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True
