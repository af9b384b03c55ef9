"""Child processes that see no key and never outlive the run."""

from onetask.sandbox.process import Tethered, run_shell

__all__ = ["Tethered", "run_shell"]
