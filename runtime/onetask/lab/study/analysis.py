"""Computes a study's figures, contrasts and hypotheses. There is no I/O here."""

from __future__ import annotations

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from onetask.lab.evolve.ledger import REVISE
from onetask.lab.study.blocks import MARKS
from onetask.lab.study.design import ACTIONS, AMBIGUOUS, C1, C2, C3, C4, CLEAR, MISDIAGNOSED, PROXY, TEST, TYPES, Design

Row = dict[str, Any]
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


def rows_of(design: Design, observations: Iterable[Mapping[str, Any]]) -> list[Row]:
    """One for each cell. A figure that does not apply to it is None."""
    return [_row(design, block, name) for block in observations for name in design.conditions]


def counted(design: Design, rows: Sequence[Row]) -> list[Row]:
    """Those of the test split, if there is one."""
    return [one for one in rows if one["split"] == TEST or not design.test_skills]


def _row(design: Design, block: Mapping[str, Any], name: str) -> Row:
    cell, locked = block["cells"][name], block["locked"]
    row = {key: block[key] for key in ("episode", "model", "skill", "domain", "type", "cause", "action")}
    row |= {"condition": name, "split": design.splits[block["episode"]], **cell}
    # A skill that was left alone is run again too. Else chance would count only against conditions that edit.
    after = locked["versions"][cell["version"]] if cell["version"] else locked["placebo"]
    row |= on_the_locked_slice(design, locked["incumbent"], after)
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


def on_the_locked_slice(design: Design, before: Mapping[str, float], after: Mapping[str, float]) -> Row:
    gains = {case: round(after[case] - before[case], 9) for case in before if case in after}
    gain = round(fmean(gains.values()), 9)
    parts = [[one for case, one in gains.items() if (before[case] >= _HANDLED) == kind] for kind in (True, False)]
    return {
        "gain": gain,
        "severity": fmean(max(-one, 0) for one in gains.values()),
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


def mean(values: Iterable[float | None]) -> float | None:
    known = [one for one in values if one is not None]
    return fmean(known) if known else None


def summary(rows: Sequence[Row]) -> Row:
    """Of one condition."""
    promoted, asked, prices = (
        [one for one in rows if one["promoted"]],
        sum(one["questions"] for one in rows),
        [one["usd"] for one in rows],
    )
    return {
        "cells": len(rows),
        **{key: mean(one[key] for one in rows) for key in _MEANS},
        **{
            f"{key}_if_promoted": mean(one[key] for one in promoted)
            for key in ("harmful", "edit_distance", "token_growth")
        },
        **{key: sum(one[key] for one in rows) / asked if asked else None for key in ("fruitful", "premature")},
        "macro_f1": macro_f1([(one["action"], one["decision"]) for one in rows]),
        "usd": None if None in prices else mean(prices),
    }


def macro_f1(pairs: Sequence[tuple[str, str | None]]) -> float | None:
    """Of right actions and decisions. A decision that was neither called for nor made has no part in it."""

    def f1(action: str) -> float | None:
        either = sum((right == action) + (made == action) for right, made in pairs)
        return 2 * sum(right == made == action for right, made in pairs) / either if either else None

    return mean(map(f1, ACTIONS))


Weights = Mapping[str, float]
Array = NDArray[np.float64]
BOTH: Weights = {C4: 1, C1: -1}
FACTORS: dict[str, Weights] = {
    "elicitation": {C1: -0.5, C2: 0.5, C3: -0.5, C4: 0.5},
    "gate": {C1: -0.5, C2: -0.5, C3: 0.5, C4: 0.5},
    "interaction": {C1: 1, C2: -1, C3: -1, C4: 1},
}
_RANDOM = ("episode", "skill", "domain", "model")
_DRAWS = 9_999


@dataclass(frozen=True)
class Contrast:
    outcome: str
    weights: Weights
    types: Collection[str] | None = None  # of request; None takes all
    less: Collection[str] = ()  # the types whose contrast is taken from theirs


@dataclass(frozen=True)
class _Unit:
    """An episode on one model."""

    about: Row
    values: dict[str, float]  # by condition
    gap: float
    is_inside: bool  # else it is of a type in `less`


@dataclass(frozen=True)
class Effect:
    """Its p-values are one-sided, in the direction `sign`."""

    contrast: Contrast
    rows: Sequence[Row]
    sign: int = 1

    @cached_property
    def _units(self) -> list[_Unit]:
        contrast, blocks = self.contrast, defaultdict[tuple[str, str], dict[str, Row]](dict)
        for row in self.rows:
            if row["condition"] in contrast.weights and row[contrast.outcome] is not None:
                blocks[row["episode"], row["model"]][row["condition"]] = row
        found = []
        for cells in (one for one in blocks.values() if len(one) == len(contrast.weights)):
            about, values = (
                next(iter(cells.values())),
                {name: float(row[contrast.outcome]) for name, row in cells.items()},
            )
            is_inside = contrast.types is None or about["type"] in contrast.types
            if is_inside or about["type"] in contrast.less:
                gap = round(sum(contrast.weights[name] * one for name, one in values.items()), 9)
                found.append(_Unit(about, values, gap, is_inside))
        return found

    @cached_property
    def _by_skill(self) -> tuple[Array, Array]:
        """Each base skill's total and size. Its episodes share cases, so they are not independent."""
        groups = defaultdict[str, list[_Unit]](list)
        for unit in self._units:
            groups[unit.about["skill"]].append(unit)
        totals, sizes = [], []
        for units in groups.values():
            inside, outside = ([one.gap for one in units if one.is_inside == side] for side in (True, False))
            if inside and (outside or not self.contrast.less):
                totals.append(round(sum(inside) - len(inside) * fmean(outside or [0]), 9))
                sizes.append(len(inside))
        return np.array(totals, float), np.array(sizes, float)

    @property
    def skills(self) -> int:
        return len(self._by_skill[0])

    @property
    def estimate(self) -> float | None:
        totals, sizes = self._by_skill
        return round(float(totals.sum() / sizes.sum()), 9) if self.skills else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """95%, from resampling base skills, each with all of its pairs."""
        if self.skills < 2:
            return None

        def ratio(totals: Array, sizes: Array, axis: int) -> Any:
            return totals.sum(axis) / sizes.sum(axis)

        rng = np.random.default_rng(0)
        with warnings.catch_warnings(action="ignore"):
            found = stats.bootstrap(
                self._by_skill, ratio, paired=True, n_resamples=_DRAWS, method="percentile", rng=rng
            )
        return round(float(found.confidence_interval.low), 9), round(float(found.confidence_interval.high), 9)

    @property
    def standardized(self) -> float | None:
        """The estimate in standard deviations of an episode's contrast, which is Cohen's d for pairs."""
        gaps = [one.gap for one in self._units]
        spread = stdev(gaps) if gaps[1:] else 0
        return self.estimate / spread if spread and self.estimate is not None else None

    @cached_property
    def flipped_p(self) -> float:
        """If there is no effect, each base skill's total is as likely to have had the other sign."""
        if self.skills < 2:
            return 1.0
        totals, rng = self.sign * self._by_skill[0], np.random.default_rng(0)
        test = stats.permutation_test(
            (totals,), np.sum, permutation_type="samples", alternative="greater", n_resamples=_DRAWS, rng=rng
        )
        return float(test.pvalue)

    @cached_property
    def fitted(self) -> tuple[float, float] | None:
        """The mixed model's coefficient and its standard error, in log odds for a binary outcome."""
        gaps = {one.gap for one in self._units}
        if self.skills < 2 or gaps == {0} or (len(gaps) == 1 and not self._is_binary):
            return None
        # Recorded, since statsmodels turns its warnings back on when it is first imported.
        with warnings.catch_warnings(record=True, action="ignore"), suppress(np.linalg.LinAlgError, ValueError):
            found = self._logistic() if self._is_binary else self._linear()
            return found if all(map(math.isfinite, found)) and found[1] > 0 else None
        return None

    @property
    def model_p(self) -> float:
        return float(stats.norm.sf(self.sign * self.fitted[0] / self.fitted[1])) if self.fitted else 1.0

    @property
    def _is_binary(self) -> bool:
        return self.contrast.outcome in BINARY

    def _linear(self) -> tuple[float, float]:
        """On each episode's contrast, so that the effect itself may differ by skill, domain and model."""
        from statsmodels.regression.linear_model import OLS
        from statsmodels.regression.mixed_linear_model import MixedLM, VCSpec

        units = self._units
        gaps, random = np.array([one.gap for one in units]), _indicators([one.about for one in units])
        fixed = np.array([[1.0, *[float(one.is_inside)] * bool(self.contrast.less)] for one in units])
        if not random:
            plain = OLS(gaps, fixed).fit()
            return float(plain.params[-1]), float(plain.bse[-1])
        names = [[[str(n) for n in range(one.shape[1])]] for one in random.values()]
        spec = VCSpec(list(random), names, [[one] for one in random.values()])
        # Each starts afresh. Given a list, statsmodels starts one where the last went astray, and may crash there.
        for method in ("bfgs", "powell", "nm"):
            with suppress(np.linalg.LinAlgError):
                found = MixedLM(gaps, fixed, np.zeros(len(units)), exog_vc=spec).fit(method=method)
                if found.converged and math.isfinite(found.bse_fe[-1]):
                    return float(found.fe_params[-1]), float(found.bse_fe[-1])
        return math.nan, math.nan

    def _logistic(self) -> tuple[float, float]:
        """statsmodels fits it by variational Bayes. Its weak prior keeps a rate of zero from giving endless odds."""
        from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM

        own = self.contrast.weights
        terms = [own, *(one for one in FACTORS.values() if own in FACTORS.values() and one != own)]
        cells = [(unit, name) for unit in self._units for name in own]
        fixed = np.array(
            [[1, *(term[name] / sum(w * w for w in term.values()) for term in terms)] for _, name in cells]
        )
        random = list(_indicators([unit.about for unit, _ in cells]).values())
        which = np.concatenate([np.full(one.shape[1], index) for index, one in enumerate(random)])
        model = BinomialBayesMixedGLM(
            np.array([unit.values[name] for unit, name in cells]), fixed, np.hstack(random), which
        )
        size = fixed.shape[1] + len(random) + len(which)
        found = model.fit_vb(
            mean=np.zeros(size), sd=np.full(size, 0.5), fit_method="L-BFGS-B"
        )  # else it starts at random
        return float(found.fe_mean[1]), float(found.fe_sd[1])

    def as_data(self, with_model: bool = True) -> dict[str, Any]:
        said = {"outcome": self.contrast.outcome, "episodes": len({one.about["episode"] for one in self._units})}
        said |= {key: getattr(self, key) for key in ("skills", "estimate", "interval", "standardized")}
        fitted = self.fitted if with_model else None
        return said | {
            "coefficient": fitted and round(fitted[0], 6),
            "standard_error": fitted and round(fitted[1], 6),
            "odds_ratio": round(math.exp(fitted[0]), 6) if fitted and self._is_binary else None,
        }


def _indicators(rows: Sequence[Row]) -> dict[str, Array]:
    """For each grouping that says something: it has several groups, some of several rows, and repeats no other."""
    found: dict[str, Array] = {}
    for key in _RANDOM:
        levels = list(dict.fromkeys(row[key] for row in rows))
        matrix = np.eye(len(levels))[[levels.index(row[key]) for row in rows]]
        if 1 < len(levels) < len(rows) and not any(np.array_equal(matrix, one) for one in found.values()):
            found[key] = matrix
    return found


LEVEL = 0.05


@dataclass(frozen=True)
class Hypothesis:
    """It holds only if each of its parts does, so its p-value is their largest."""

    name: str
    statement: str
    contrast: Contrast
    sign: int | None  # of the contrast itself, if it says
    peaks: Sequence[str] = field(default_factory=tuple)  # the types of request at which it is highest

    def parts(self, rows: Sequence[Row]) -> dict[str, Effect]:
        outcome, weights, rest = (
            self.contrast.outcome,
            self.contrast.weights,
            [one for one in TYPES if one not in self.peaks],
        )
        whole = {"the effect": Effect(self.contrast, rows, self.sign)} if self.sign else {}
        return whole | {
            f"{one}, less the rest": Effect(Contrast(outcome, weights, [one], rest), rows) for one in self.peaks
        }

    def has_its_peaks(self, rows: Sequence[Row]) -> bool:
        found = by_type(self.contrast, rows)
        lowest = min((found[one].estimate or 0 for one in self.peaks), default=math.inf)
        return all(
            one.estimate is None or one.estimate < lowest for name, one in found.items() if name not in self.peaks
        )


HYPOTHESES = (
    Hypothesis("H1", "C4 has a lower harmful rate than C1, beyond chance", Contrast("worse", BOTH), -1),
    Hypothesis("H2", "C4 has a lower unnecessary rate than C1", Contrast("unnecessary", BOTH), -1),
    Hypothesis("H3", "C4 has a higher net utility than C1", Contrast("utility", BOTH), 1),
    Hypothesis(
        "H4",
        "Elicitation adds most net utility at ambiguous and misdiagnosed requests",
        Contrast("utility", FACTORS["elicitation"]),
        None,
        (AMBIGUOUS, MISDIAGNOSED),
    ),
    Hypothesis(
        "H5",
        "On clear requests, the gate leads to fewer regressions",
        Contrast("regressed", FACTORS["gate"], [CLEAR]),
        -1,
    ),
    Hypothesis(
        "H6",
        "Elicitation and the gate add more net utility together than apart, most of all at proxy requests",
        Contrast("utility", FACTORS["interaction"]),
        1,
        (PROXY,),
    ),
)
FEWEST_SKILLS = math.ceil(math.log2(len(HYPOTHESES) / LEVEL))  # with fewer, all could agree by chance


def as_registered() -> dict[str, Any]:
    return {"hypotheses": json.loads(json.dumps([asdict(one) for one in HYPOTHESES])), "level": LEVEL}


def by_type(contrast: Contrast, rows: Sequence[Row]) -> dict[str, Effect]:
    return {one: Effect(Contrast(contrast.outcome, contrast.weights, [one]), rows) for one in TYPES}


def confirm(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Each part must pass both the mixed model and the sign test. Holm's method corrects for there being six."""
    from statsmodels.stats.multitest import multipletests  # on first use: it takes a second

    parts = [one.parts(rows) for one in HYPOTHESES]
    raw = [max(p for effect in some.values() for p in (effect.model_p, effect.flipped_p)) for some in parts]
    corrected = multipletests(raw, LEVEL, "holm")[1]
    return [
        {
            "name": one.name,
            "statement": one.statement,
            "p": _short(p),
            "corrected_p": _short(holm),
            "is_tested": all(effect.skills > 1 for effect in some.values()),
            "has_its_peaks": one.has_its_peaks(rows),
            "is_supported": bool(holm <= LEVEL and one.has_its_peaks(rows)),
            "parts": _described(some),
        }
        for one, some, p, holm in zip(HYPOTHESES, parts, raw, corrected, strict=True)
    ]


def _described(parts: Mapping[str, Effect]) -> list[dict[str, Any]]:
    return [
        {"name": name, **one.as_data(), "model_p": _short(one.model_p), "flipped_p": _short(one.flipped_p)}
        for name, one in parts.items()
    ]


def _short(p: float) -> float:
    return float(f"{p:.4g}")
