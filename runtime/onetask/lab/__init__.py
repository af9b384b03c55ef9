"""Measures and improves prompts. It runs workflows only through `onetask.api`.

`evals` scores work and compares arms. `evolve` builds on it to change a prompt or a skill only if a trial shows a
gain. `study` builds on both to compare ways of making such a change.
"""

from importlib import import_module

_EVAL_LIBRARIES = ("matplotlib", "scipy", "statsmodels", "threadpoolctl")
_LIBRARIES = {"eval": _EVAL_LIBRARIES, "evolve": (*_EVAL_LIBRARIES, "detect_secrets")}


def import_extra(extra: str) -> None:
    """Imports an extra's libraries. The lab uses them only late, so a missing one would be met after paid calls."""
    for name in _LIBRARIES[extra]:
        import_module(name)
