"""What each cloud must say of itself: what it needs and lacks, and how to sign in."""

from __future__ import annotations

import importlib.util
import logging
import os
import re
from dataclasses import dataclass

from onetask.errors import BadInput, to_add


@dataclass(frozen=True, repr=False)  # so that no log shows it
class Access:
    """What a call is sent with."""

    place: str  # a region, or Foundry's resource
    token: str = ""
    key_id: str = ""
    key: str = ""
    project: str = ""


class Unreachable(Exception):
    """Whoever hands out credentials did not answer."""


class Cloud:
    """One is made for each client, and keeps the credentials that it has found."""

    name: str
    prefix: str  # of the SDK's variables
    settings: tuple[str, ...]  # how the names of the cloud's own variables begin
    places: tuple[str, ...]  # the variables that name its region or resource
    example_place: str
    libraries: tuple[str, ...] = ()
    web_tools: tuple[str, ...] = ()
    how_to_sign_in: str
    check_rights: str
    check_model: str

    @classmethod
    def place(cls) -> str:
        return next(filter(None, map(os.environ.get, cls.places)), "")

    @classmethod
    def require(cls, model: str) -> None:
        """Raise for what is plain without the network, and without the seconds that the libraries take to load."""
        if not all(map(_is_installed, cls.libraries)):
            raise BadInput(f"The model '{model}' needs the extra 'cloud'. {to_add('cloud')}")
        if os.environ.get(f"{cls.prefix}_BASE_URL") == "":  # the SDK would take that for the address
            raise BadInput(f"{cls.prefix}_BASE_URL is empty. Unset it, or give it an address.")
        for name in cls.places:
            if not re.fullmatch(r"[A-Za-z0-9-]*", os.environ.get(name, "")):
                raise BadInput(f"{name} must be a plain name. Write it like {cls.example_place}.")
        if not (cls.place() or cls._may_do_without_place()):
            raise cls._no_place()

    def access(self) -> Access:
        """Found, or renewed if it is about to lapse. This blocks, and its errors are its library's."""
        raise NotImplementedError

    def extra_body(self, model: str) -> dict[str, str]:
        """Returns the fields that this cloud needs in a request for that model, beyond those that the SDK adds."""
        return {}

    @classmethod
    def _may_do_without_place(cls) -> bool:
        return False

    @classmethod
    def _no_place(cls) -> BadInput:
        return BadInput(f"{cls.name} needs {cls.places[0]}, which is not set. Set it, like {cls.example_place}.")

    @classmethod
    def _no_credentials(cls) -> BadInput:
        return BadInput(f"There are no credentials for {cls.name}. {cls.how_to_sign_in}")


def is_caused_by(error: BaseException | None, *kinds: type[BaseException]) -> bool:
    while error and not isinstance(error, kinds):
        error = error.__cause__ or error.__context__
    return error is not None


def vet_secret(name: str) -> None:
    if not re.fullmatch(r"[!-~]*", os.environ.get(name, "")):
        raise BadInput(f"{name} holds a line end, a space or a curly quote. Set it again, with its value alone.")


def hush(library: str) -> None:
    """With no handler, Python prints a library's warnings and their tracebacks over the progress."""
    if not (logger := logging.getLogger(library)).handlers:
        logger.addHandler(logging.NullHandler())


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # its parent
        return False
