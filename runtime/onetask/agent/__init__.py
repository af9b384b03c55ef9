"""Runs one agent: `loop.invoke_subagent`, through which every model call goes."""

from onetask.agent.call import Result
from onetask.agent.request import Attachment
from onetask.agent.session import Assignment, Session
from onetask.models import Usage

__all__ = ["Assignment", "Attachment", "Result", "Session", "Usage"]
