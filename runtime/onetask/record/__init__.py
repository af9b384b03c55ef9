"""Who made each file and from what, and the versions that were replaced."""

from onetask.record.history import keep_version
from onetask.record.record import Feedback, Record, Settings, Try

__all__ = ["Feedback", "Record", "Settings", "Try", "keep_version"]
