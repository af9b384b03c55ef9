"""Deterministic checks. They know no subject: what to check comes from a workflow."""

from onetask.checks.data import id_problems
from onetask.checks.kinds import CHECK, COMPARANDS, Check, Compared, command_problems, file_problems

__all__ = ["CHECK", "COMPARANDS", "Check", "Compared", "command_problems", "file_problems", "id_problems"]
