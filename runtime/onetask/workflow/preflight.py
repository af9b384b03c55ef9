"""Whether this machine can do what a gate's app needs. It is tried before any call, and nothing stands in for it."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from onetask.errors import BadInput, Problem
from onetask.library import Library, Prompt
from onetask.models import Model
from onetask.sandbox.area import Network
from onetask.sandbox.server import require_way_in
from onetask.sandbox.shell import Shell
from onetask.task import Session
from onetask.tools import grant_of
from onetask.tools.chromium import NoBrowser, chromium
from onetask.tools.names import BROWSER
from onetask.workflow.spec import LIVE, SOURCE, Gate
from onetask.workflow.state import State

_trying = threading.Lock()
_sound: WeakKeyDictionary[Library, list[object]] = WeakKeyDictionary()  # what one command has seen to work


def require_apps(state: State, gates: Sequence[Gate]) -> None:
    wanted = [
        Viewer(one.name, one.agent, state.model_of(one), str(one.view), one.network, one.flags.get("view", "`view:`"))
        for one in gates
    ]
    state.has_browser = can_load_pages(state.session, wanted)


@dataclass(frozen=True)
class Viewer:
    """A judge of an app."""

    name: str
    agent: Prompt
    model: Model
    view: str
    network: Network
    flag: str  # that sets the view
    model_flag: str = "--model"

    @property
    def other_view(self) -> str:
        return f"or judge the source alone with {self.flag} {SOURCE}"


def can_load_pages(session: Session, viewers: Sequence[Viewer]) -> bool:
    """Raises, unless each can do without what is missing."""
    for one in viewers:
        other = one.other_view
        if one.view == LIVE and BROWSER not in grant_of(one.agent).tools:
            raise BadInput(one.agent.problem(["tools"], f"cannot use the app without {BROWSER}", f"List it, {other}."))
        if one.view != SOURCE and one.model.is_blind:
            hint = f"Choose another with {one.model_flag}, {other}."
            raise BadInput(f"The model '{one.model.name}' cannot see the app. {hint}")
    tried = session.consent, all(one.network is True for one in viewers)
    with _trying, ThreadPoolExecutor(1) as apart:  # a study asks from within its loop
        if tried in (sound := _sound.setdefault(session.library, [])):
            return True
        has_browser = apart.submit(lambda: asyncio.run(_try(session, viewers))).result()
        sound += [tried] * has_browser
    return has_browser


async def _try(session: Session, viewers: Sequence[Viewer]) -> bool:
    with closing(Shell(session.consent)) as shell:
        network = session.consent.allow_network or all(one.network is True for one in viewers)
        require_way_in(shell, await shell.share_loopback(), network)
    try:
        async with chromium("http://127.0.0.1:0"):
            return True
    except NoBrowser as lack:
        for one in (one for one in viewers if one.view != SOURCE):
            raise BadInput(f"The mode '{one.view}' needs a browser. {lack} {one.other_view.capitalize()}.") from lack
        message = "with no browser, its boot check builds and serves the app, but cannot load the page"
        session.warn(Problem(viewers[0].name, None, message, str(lack)))
        return False
