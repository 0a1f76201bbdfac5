"""Listening, and the line that guests type to get here."""

import errno
import socket
from ipaddress import ip_address

import psutil

from qtui.envs.errors import InputError

_BACKLOG = 256
_MESSAGES = {
    errno.EADDRINUSE: "Port {port} is in use. Stop what uses it, or choose another with --port.",
    errno.EACCES: "Only an administrator may use port {port}. Choose one above 1023 with --port.",
    errno.EADDRNOTAVAIL: "{host} is not an address of this computer. --host 0.0.0.0 listens on all of them.",
}
_VIRTUAL = "docker", "br-", "veth", "virbr", "vmnet", "vboxnet"


def listening(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise InputError(
            f"--host {host!r} is not a known name or address. 0.0.0.0 listens on all of this computer's."
        ) from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    both = address[0] == "::" and socket.has_dualstack_ipv6()
    try:
        return socket.create_server(address, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except OSError as error:
        mend = _MESSAGES.get(error.errno or 0, "Cannot listen on {host}, port {port}: {reason}.")
        raise InputError(mend.format(host=host, port=port, reason=error.strerror)) from None


def join_lines(address: str, port: int) -> list[str]:
    """One for each address at which a server on this one can be reached, the likeliest first."""
    addresses = _own_addresses() if ip_address(address).is_unspecified else [address]
    return [f"ssh {'' if port == 22 else f'-p {port} '}guest@{each}" for each in addresses]


def _own_addresses() -> list[str]:
    states = psutil.net_if_stats()
    found = [
        (name.startswith(_VIRTUAL), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and name in states and states[name].isup
        if not ip_address(each.address).is_loopback
    ]
    return [address for _, address in sorted(found, key=lambda each: each[0])] or ["127.0.0.1"]
