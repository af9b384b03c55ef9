"""Child processes that are confined, see no key, and never outlive the run. `shell` starts them."""

from onetask.sandbox.area import Area, Writable
from onetask.sandbox.consent import Consent

__all__ = ["Area", "Consent", "Writable"]
