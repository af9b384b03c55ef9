"""When a run takes its status again."""

import asyncio
import math
from types import SimpleNamespace

from onetask.engine.run import StatusTimer

PAUSED = SimpleNamespace(needs_a_person=True, waits_for=())


def test_a_paused_run_looks_every_second_but_in_economy_waits_for_a_job_to_end(monkeypatch):
    async def compare():
        plain, economy = StatusTimer({"job"}, slots=8), StatusTimer({"job"}, slots=math.inf)
        waiting = asyncio.create_task(economy.wait([PAUSED]))
        for _ in range(3):
            await plain.wait([PAUSED])
        assert not waiting.done()
        economy.job_ended("job", is_good=True)
        await asyncio.wait_for(waiting, 5)

    monkeypatch.setattr(StatusTimer, "LONGEST_WAIT_SECONDS", 0.005)
    asyncio.run(compare())
