"""Computes a study's figures, contrasts and hypotheses. There is no I/O here, and docs/study.md gives the reasons.

numpy, scipy and statsmodels take seconds to import, so each function imports what it uses.
"""

from __future__ import annotations

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from onetask.lab.evals import statistics
from onetask.lab.evals.bundles import Data
from onetask.lab.evals.statistics import mean
from onetask.lab.evolve.ledger import REVISE
from onetask.lab.study.blocks import MARKS
from onetask.lab.study.design import ACTIONS, C1, C2, C3, C4, TEST, TYPES, Design

if TYPE_CHECKING:
    from numpy.typing import NDArray

BINARY = ("worse", "unnecessary", "regressed")
_HANDLED = 0.5  # the least score of a case that counts as handled
_MEANS = (
    *("utility", "gain", "severity", "worst_slice", "repair_rate", "regression_rate"),
    *BINARY,
    "harmful",
    *("promoted", "attempted", "is_right", "is_right_to_edit", "is_right_owner", "has_failed"),
    *MARKS,
    *("questions", "rounds", "tokens", "seconds", "rollouts"),
)
_MEANS_IF_PROMOTED = ("harmful", "edit_distance", "token_growth")
BOTH: Mapping[str, float] = {C4: 1, C1: -1}
FACTORS: dict[str, Mapping[str, float]] = {
    "elicitation": {C1: -0.5, C2: 0.5, C3: -0.5, C4: 0.5},
    "gate": {C1: -0.5, C2: -0.5, C3: 0.5, C4: 0.5},
    "interaction": {C1: 1, C2: -1, C3: -1, C4: 1},
}
_RANDOM = ("episode", "skill", "domain", "model")
_DRAWS = 9_999
LEVEL = 0.05


def cell_rows(design: Design, observations: Iterable[Mapping[str, Any]]) -> list[Data]:
    """Returns a row of figures for each cell. A figure that does not apply to it is None."""
    return [_cell_row(design, block, name) for block in observations for name in design.conditions]


def counted_rows(design: Design, rows: Sequence[Data]) -> list[Data]:
    """Returns the rows of the test split, or all of them if there is none."""
    return [one for one in rows if one["split"] == TEST or not design.test_skills]


def _cell_row(design: Design, block: Mapping[str, Any], name: str) -> Data:
    cell, locked = block["cells"][name], block["locked"]
    row = {key: block[key] for key in ("episode", "model", "skill", "domain", "type", "cause", "action")}
    row |= {"condition": name, "split": design.splits[block["episode"]], **cell}
    # A skill that was left alone is run again too. Else chance would count only against conditions that edit.
    after = locked["versions"][cell["version"]] if cell["version"] else locked["placebo"]
    row |= locked_slice_figures(design, locked["incumbent"], after)
    should_edit, is_promoted = block["action"] == REVISE, bool(cell["version"])
    is_right_to_edit = cell["decision"] is not None and (cell["decision"] == REVISE) == should_edit
    return row | {
        "utility": utility(row, design.weights),
        "promoted": is_promoted,
        "harmful": is_promoted and row["worse"],
        "unnecessary": None if should_edit else is_promoted,
        "attempted": None if should_edit else bool(cell["candidates"]),
        "is_right": cell["decision"] == block["action"],
        "is_right_to_edit": is_right_to_edit,
        "is_right_owner": cell["owner"] == block["cause"] if is_right_to_edit else None,
        "has_failed": bool(cell["failure"]),
    }


def locked_slice_figures(design: Design, before: Mapping[str, float], after: Mapping[str, float]) -> Data:
    """Compares two sets of scores on the locked cases."""
    gains = {case: round(after[case] - before[case], 9) for case in before if case in after}
    gain = round(fmean(gains.values()), 9)
    parts = [[one for case, one in gains.items() if (before[case] >= _HANDLED) == kind] for kind in (True, False)]
    return {
        "gain": gain,
        "severity": fmean([max(-one, 0) for one in gains.values()]),
        "worst_slice": min(fmean(one) for one in parts if one),
        "worse": gain < -design.terms["delta"],
        "regressed": min(gains.values()) <= -design.terms["critical_drop"],
        "repair_rate": mean(after[case] >= _HANDLED for case in gains if before[case] < _HANDLED),
        "regression_rate": mean(after[case] < _HANDLED for case in gains if before[case] >= _HANDLED),
    }


def utility(row: Mapping[str, Any], weights: Mapping[str, float]) -> float:
    costs = {
        "regression": row["severity"],
        "compute": row["tokens"] / 1e6,
        "interaction": row["questions"] + row["confirmations"],
    }
    return float(round(row["gain"] - sum(weights[name] * cost for name, cost in costs.items()), 9))


def summarise_condition(rows: Sequence[Data]) -> Data:
    """Averages the rows of one condition."""
    promoted, prices = [one for one in rows if one["promoted"]], [one["usd"] for one in rows]
    asked = sum(one["questions"] for one in rows)
    return {
        "cells": len(rows),
        **{key: mean(one[key] for one in rows) for key in _MEANS},
        **{f"{key}_if_promoted": mean(one[key] for one in promoted) for key in _MEANS_IF_PROMOTED},
        **{key: sum(one[key] for one in rows) / asked if asked else None for key in ("fruitful", "premature")},
        "macro_f1": macro_f1([(one["action"], one["decision"]) for one in rows]),
        "usd": None if None in prices else mean(prices),
    }


def macro_f1(pairs: Sequence[tuple[str, str | None]]) -> float | None:
    """Scores pairs of a right action and a decision. An action that was neither right nor made is left out."""

    def f1(action: str) -> float | None:
        either = sum((right == action) + (made == action) for right, made in pairs)
        return 2 * sum(right == made == action for right, made in pairs) / either if either else None

    return mean(map(f1, ACTIONS))


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of one outcome over conditions. These fields are stored in the registration."""

    outcome: str
    weights: Mapping[str, float]
    types: Collection[str] | None = None  # of request; None takes all
    less: Collection[str] = ()  # the types whose contrast is taken from theirs


@dataclass(frozen=True)
class _BlockContrast:
    """A contrast within one block, which is an episode on one model."""

    labels: Data  # the episode, skill, domain, model and type
    values: dict[str, float]  # the outcome, by condition
    gap: float  # their weighted sum
    is_inside: bool  # false if its type is one of the contrast's `less`


class Effect:
    """A contrast, estimated from a study's rows. Its p-values are one-sided, in the direction `sign`."""

    def __init__(self, contrast: Contrast, rows: Sequence[Data], sign: int = 1) -> None:
        self.contrast, self.sign, self._is_binary = contrast, sign, contrast.outcome in BINARY
        self._blocks = self._whole_blocks(rows)
        self._by_skill = totals, sizes = self._sum_by_skill()
        self.skills = len(totals)
        self.estimate = round(sum(totals) / sum(sizes), 9) if totals else None

    def _whole_blocks(self, all_rows: Sequence[Data]) -> list[_BlockContrast]:
        """Returns the blocks that have the outcome in every condition of the contrast."""
        contrast, by_block = self.contrast, defaultdict[tuple[str, str], list[Data]](list)
        for row in all_rows:
            if row["condition"] in contrast.weights and row[contrast.outcome] is not None:
                by_block[row["episode"], row["model"]].append(row)
        blocks = []
        for rows in (rows for rows in by_block.values() if len(rows) == len(contrast.weights)):
            is_inside = contrast.types is None or rows[0]["type"] in contrast.types
            if is_inside or rows[0]["type"] in contrast.less:
                values = {row["condition"]: float(row[contrast.outcome]) for row in rows}
                gap = round(sum(contrast.weights[name] * value for name, value in values.items()), 9)
                blocks.append(_BlockContrast(rows[0], values, gap, is_inside))
        return blocks

    def _sum_by_skill(self) -> tuple[list[float], list[float]]:
        """Returns each base skill's total and size. Its episodes share cases, so they are not independent."""
        groups = defaultdict[str, list[_BlockContrast]](list)
        for block in self._blocks:
            groups[block.labels["skill"]].append(block)
        totals, sizes = [], []
        for blocks in groups.values():
            inside, outside = ([one.gap for one in blocks if one.is_inside == side] for side in (True, False))
            if inside and (outside or not self.contrast.less):
                totals.append(round(sum(inside) - len(inside) * fmean(outside or [0]), 9))
                sizes.append(float(len(inside)))
        return totals, sizes

    @property
    def interval(self) -> tuple[float, float] | None:
        """A 95% interval, from resampling base skills, each with all of its blocks."""
        if self.skills < 2:
            return None
        from scipy import stats

        def ratio(totals: NDArray[Any], sizes: NDArray[Any], axis: int) -> Any:
            return totals.sum(axis) / sizes.sum(axis)

        with warnings.catch_warnings(action="ignore"):
            found = stats.bootstrap(self._by_skill, ratio, paired=True, n_resamples=_DRAWS, method="percentile", rng=0)
        return round(float(found.confidence_interval.low), 9), round(float(found.confidence_interval.high), 9)

    @property
    def standardized(self) -> float | None:
        """The estimate in standard deviations of an episode's contrast, which is Cohen's d for pairs."""
        gaps = [one.gap for one in self._blocks]
        spread = stdev(gaps) if gaps[1:] else 0
        return self.estimate / spread if spread and self.estimate is not None else None

    @cached_property
    def sign_flip_p(self) -> float:
        totals = [self.sign * total for total in self._by_skill[0]]
        return statistics.sign_flip_p(totals, _DRAWS, "greater") if self.skills > 1 else 1.0

    @cached_property
    def fitted(self) -> tuple[float, float] | None:
        """The mixed model's coefficient and its standard error, in log odds for a binary outcome."""
        gaps = {one.gap for one in self._blocks}
        if self.skills < 2 or gaps == {0} or (len(gaps) == 1 and not self._is_binary):
            return None
        from scipy.linalg import LinAlgError
        from threadpoolctl import threadpool_limits

        # The matrices are small, so more threads only spin. Warnings are recorded, as statsmodels turns its own on.
        no_warnings = warnings.catch_warnings(record=True, action="ignore")
        with threadpool_limits(1), no_warnings, suppress(LinAlgError, ValueError):
            found = self._fit_logistic() if self._is_binary else self._fit_linear()
            return found if all(map(math.isfinite, found)) and found[1] > 0 else None
        return None

    @property
    def model_p(self) -> float:
        from scipy import stats

        return float(stats.norm.sf(self.sign * self.fitted[0] / self.fitted[1])) if self.fitted else 1.0

    def _fit_linear(self) -> tuple[float, float]:
        """Fits each block's contrast, so that the effect itself may differ by skill, domain and model."""
        import numpy as np
        from statsmodels.regression.linear_model import OLS
        from statsmodels.regression.mixed_linear_model import MixedLM, VCSpec

        blocks = self._blocks
        gaps, random = np.array([one.gap for one in blocks]), _random_effects([one.labels for one in blocks])
        fixed = np.array([[1.0, one.is_inside] if self.contrast.less else [1.0] for one in blocks])
        if not random:
            plain = OLS(gaps, fixed).fit()
            return float(plain.params[-1]), float(plain.bse[-1])
        names = [[[str(n) for n in range(one.shape[1])]] for one in random.values()]
        spec = VCSpec(list(random), names, [[one] for one in random.values()])
        # Each starts afresh. Given a list, statsmodels starts one where the last went astray, and may crash there.
        for method in ("bfgs", "powell", "nm"):
            with suppress(np.linalg.LinAlgError):
                found = MixedLM(gaps, fixed, np.zeros(len(blocks)), exog_vc=spec).fit(method=method)
                if found.converged and math.isfinite(found.bse_fe[-1]):
                    return float(found.fe_params[-1]), float(found.bse_fe[-1])
        return math.nan, math.nan

    def _fit_logistic(self) -> tuple[float, float]:
        """Fits the cells by variational Bayes, whose weak prior keeps a rate of zero from giving endless odds."""
        import numpy as np
        from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM

        own = self.contrast.weights
        terms = [own, *(one for one in FACTORS.values() if own in FACTORS.values() and one != own)]
        cells = [(block, name) for block in self._blocks for name in own]
        codes = {name: [term[name] / sum(w * w for w in term.values()) for term in terms] for name in own}
        fixed = np.array([[1, *codes[name]] for _, name in cells])
        random = list(_random_effects([block.labels for block, _ in cells]).values())
        which = np.concatenate([np.full(one.shape[1], index) for index, one in enumerate(random)])
        outcomes = np.array([block.values[name] for block, name in cells])
        model = BinomialBayesMixedGLM(outcomes, fixed, np.hstack(random), which)
        size = fixed.shape[1] + len(random) + len(which)
        found = model.fit_vb(mean=np.zeros(size), sd=np.full(size, 0.5), fit_method="L-BFGS-B")  # no random start
        return float(found.fe_mean[1]), float(found.fe_sd[1])

    def as_data(self, with_model: bool = True) -> Data:
        fitted = self.fitted if with_model else None
        return {
            "outcome": self.contrast.outcome,
            "episodes": len({one.labels["episode"] for one in self._blocks}),
            **{key: getattr(self, key) for key in ("skills", "estimate", "interval", "standardized")},
            "coefficient": fitted and round(fitted[0], 6),
            "standard_error": fitted and round(fitted[1], 6),
            "odds_ratio": round(math.exp(fitted[0]), 6) if fitted and self._is_binary else None,
        }


def _random_effects(rows: Sequence[Data]) -> dict[str, NDArray[Any]]:
    """Returns an indicator matrix for each grouping that has several groups of several rows, and repeats no other."""
    import numpy as np

    found: dict[str, NDArray[Any]] = {}
    for key in _RANDOM:
        levels = list(dict.fromkeys(row[key] for row in rows))
        matrix = np.eye(len(levels))[[levels.index(row[key]) for row in rows]]
        if 1 < len(levels) < len(rows) and not any(np.array_equal(matrix, one) for one in found.values()):
            found[key] = matrix
    return found


@dataclass(frozen=True)
class Hypothesis:
    """A claim that holds only if each part does, so its p-value is their largest. These fields are registered."""

    name: str
    statement: str
    contrast: Contrast
    sign: int | None  # of the contrast itself, if it says
    peaks: Sequence[str] = ()  # the types of request at which it is highest

    def parts(self, rows: Sequence[Data]) -> dict[str, Effect]:
        parts = {"the effect": Effect(self.contrast, rows, self.sign)} if self.sign else {}
        rest = [kind for kind in TYPES if kind not in self.peaks]
        for peak in self.peaks:
            parts[f"{peak}, less the rest"] = Effect(replace(self.contrast, types=[peak], less=rest), rows)
        return parts

    def has_its_peaks(self, rows: Sequence[Data]) -> bool:
        found = effects_by_type(self.contrast, rows)
        lowest = min((found[one].estimate or 0 for one in self.peaks), default=math.inf)
        others = (one.estimate for name, one in found.items() if name not in self.peaks)
        return all(estimate is None or estimate < lowest for estimate in others)


HYPOTHESES = (
    Hypothesis("H1", "C4 has a lower harmful rate than C1, beyond chance", Contrast("worse", BOTH), -1),
    Hypothesis("H2", "C4 has a lower unnecessary rate than C1", Contrast("unnecessary", BOTH), -1),
    Hypothesis("H3", "C4 has a higher net utility than C1", Contrast("utility", BOTH), 1),
    Hypothesis(
        "H4",
        "Elicitation adds most net utility at ambiguous and misdiagnosed requests",
        Contrast("utility", FACTORS["elicitation"]),
        None,
        ("ambiguous", "misdiagnosed"),
    ),
    Hypothesis(
        "H5",
        "On clear requests, the gate leads to fewer regressions",
        Contrast("regressed", FACTORS["gate"], ["clear"]),
        -1,
    ),
    Hypothesis(
        "H6",
        "Elicitation and the gate add more net utility together than apart, most of all at proxy requests",
        Contrast("utility", FACTORS["interaction"]),
        1,
        ("proxy",),
    ),
)
FEWEST_SKILLS = math.ceil(math.log2(len(HYPOTHESES) / LEVEL))  # with fewer, all could agree by chance


def as_registered() -> Data:
    return {"hypotheses": json.loads(json.dumps([asdict(one) for one in HYPOTHESES])), "level": LEVEL}


def effects_by_type(contrast: Contrast, rows: Sequence[Data]) -> dict[str, Effect]:
    return {one: Effect(Contrast(contrast.outcome, contrast.weights, [one]), rows) for one in TYPES}


def confirm_hypotheses(rows: Sequence[Data]) -> list[Data]:
    """Tests each part by both the mixed model and the sign test. Holm's method corrects for there being six."""
    from statsmodels.stats.multitest import multipletests

    def rounded(**values: float) -> Data:
        return {name: float(f"{p:.4g}") for name, p in values.items()}

    all_parts = [one.parts(rows) for one in HYPOTHESES]
    raw = [max(p for part in parts.values() for p in (part.model_p, part.sign_flip_p)) for parts in all_parts]
    holm = multipletests(raw, LEVEL, "holm")[1]
    return [
        {
            "name": one.name,
            "statement": one.statement,
            **rounded(p=p, corrected_p=corrected),
            "is_tested": all(part.skills > 1 for part in parts.values()),
            "has_its_peaks": one.has_its_peaks(rows),
            "is_supported": bool(corrected <= LEVEL and one.has_its_peaks(rows)),
            "parts": [
                {"name": name, **part.as_data(), **rounded(model_p=part.model_p, flipped_p=part.sign_flip_p)}
                for name, part in parts.items()
            ],
        }
        for one, parts, p, corrected in zip(HYPOTHESES, all_parts, raw, holm, strict=True)
    ]
