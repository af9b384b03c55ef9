"""Whether this machine can do what a gate's app needs. It is tried before any call, and nothing stands in for it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import closing

from onetask.errors import BadInput, Problem
from onetask.sandbox.server import require_way_in
from onetask.sandbox.shell import Shell
from onetask.tools import grant_of
from onetask.tools.chromium import NoBrowser, chromium
from onetask.tools.names import BROWSER
from onetask.workflow.spec import LIVE, SOURCE, Gate
from onetask.workflow.state import State


def require_apps(state: State, gates: Sequence[Gate]) -> None:
    for gate in gates:
        model, other = state.model_of(gate), _other_view(gate)
        if gate.view == LIVE and BROWSER not in grant_of(gate.agent).tools:
            raise BadInput(gate.agent.problem(["tools"], f"cannot use the app without {BROWSER}", f"List it, {other}."))
        if gate.view != SOURCE and model.is_blind:
            raise BadInput(f"The model '{model.name}' cannot see the app. Choose another with --model, {other}.")
    asyncio.run(_try(state, gates))


async def _try(state: State, gates: Sequence[Gate]) -> None:
    consent = state.session.consent
    with closing(Shell(consent)) as shell:
        network = consent.allow_network or all(gate.has_network for gate in gates)
        require_way_in(shell, await shell.share_loopback(), network)
    try:
        async with chromium("http://127.0.0.1:0"):
            pass
    except NoBrowser as lack:
        for gate in (gate for gate in gates if gate.view != SOURCE):
            raise BadInput(
                f"The mode '{gate.view}' needs a browser. {lack} {_other_view(gate).capitalize()}."
            ) from lack
        state.has_browser = False
        message = "with no browser, its boot check builds and serves the app, but cannot load the page"
        state.session.warn(Problem(gates[0].name, None, message, str(lack)))


def _other_view(gate: Gate) -> str:
    return f"or judge the source alone with {gate.flags.get('view', '`view:`')} {SOURCE}"
