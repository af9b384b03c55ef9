"""All that Temporal is told: one workflow of one activity, whose argument and result are paths."""

from __future__ import annotations

import logging
import re
import secrets
from datetime import timedelta
from functools import cache

from temporalio import workflow
from temporalio.client import Client
from temporalio.common import RetryPolicy
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime, TelemetryConfig

from onetask.errors import BadInput
from onetask.project import Project
from onetask.project.files import write_atomic

ACTIVITY = "onetask-share"
ATTEMPTS = 10  # work that kills its worker is not passed round for ever
_LONGEST = timedelta(days=30)


@workflow.defn(name="onetask", sandboxed=False)
class OneShare:
    @workflow.run
    async def run(self, orders: str, takeover_seconds: float) -> str:
        await workflow.execute_activity(
            ACTIVITY,
            orders,
            start_to_close_timeout=_LONGEST,
            heartbeat_timeout=timedelta(seconds=takeover_seconds),
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=10), maximum_attempts=ATTEMPTS),
        )
        return orders


def queue_of(project: Project) -> str:
    """The same wherever the folder is mounted, and no other project's."""
    file = project.private("cluster", "queue")
    with project.lock("queue"):
        if not file.is_file():
            write_atomic(file, f"onetask-{secrets.token_hex(6)}")
        return file.read_text().strip()


async def connect(address: str) -> Client:
    """The namespace, TLS and any key come from Temporal's own variables and profiles."""
    if not re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", address):
        raise BadInput(f"--temporal: '{address}' is not HOST:PORT. Write it like 127.0.0.1:7233.")
    try:
        config = ClientConfig.load_client_connect_config()
        config["target_host"] = address
        return await Client.connect(**config, runtime=_quiet_runtime())
    except (RuntimeError, ValueError) as error:
        said = found[1] if (found := re.search(r'.*message: "(.*?)"', str(error))) else str(error)[:200]
        hint = "Check the address and the TEMPORAL_ variables. For a trial: temporal server start-dev"
        raise BadInput(f"Temporal cannot be reached at {address}: {said}. {hint}") from error


@cache
def _quiet_runtime() -> Runtime:
    """A takeover is no fault, and the SDK would print a traceback for each."""
    logging.getLogger("temporalio").setLevel(logging.ERROR)
    return Runtime(telemetry=TelemetryConfig(logging=None))
