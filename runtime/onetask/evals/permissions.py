"""What a suite's runs and their scoring ask for beyond the sandbox, for which the user's consent is needed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from onetask.evals.arms import ALONE, Arm
from onetask.evals.repositories import Base
from onetask.evals.standard import Standard, WorkflowChecks
from onetask.evals.work import Order
from onetask.project.layout import starter_folder
from onetask.project.source import Source
from onetask.project.trust import Permission
from onetask.task import Session
from onetask.workflow.permissions import for_networks, has_network_anyway, to_clone, to_use_network
from onetask.workflow.state import State


def require_for_run(session: Session, state: State, arm: Arm, base: Base | None) -> None:
    """Ask for what the run's own workflow would not: its repository, linked prompts, and the suite's `network`.

    `session` is the user's, and `state` is the run's.
    """
    suite = arm.placed.source
    networks = list(for_networks(state.session, state.workflow.entries)) if arm.workflow == ALONE else []
    asked = [] if _is_built_in(session, suite) else [replace(one, file=suite.name) for one in networks]
    session.trust.require([*asked, *session.library.read_outside, *([to_clone(base.origin.folder)] if base else [])])
    session.trust.allow(networks)  # the same again, under the name of the workflow that was made for the agent


def for_scoring(session: Session, order: Order, standard: Standard) -> Iterator[Permission]:
    """Yield what is needed for the network of an app's build, and of a workflow's `run` checks."""
    app = order.app
    if app and app.network and not (has_network_anyway(session.consent) or _is_built_in(session, app.source)):
        commands = ["".join(pieces).strip() for pieces in (app.build, app.start)]
        yield to_use_network(app.source.name, "the build of a scored app", app.network, commands)
    for test in (one.test for one in standard.assertions if isinstance(one.test, WorkflowChecks)):
        steps = (one for one in test.workflow.entries if any("run" in check for check in one.get("checks", ())))
        yield from for_networks(session, steps)


def _is_built_in(session: Session, source: Source) -> bool:
    is_shipped = Path(source.name).is_relative_to(starter_folder() / "suites")
    return is_shipped or session.library.is_built_in(source)
