"""A study's figures and tests, with no model."""

import random
from collections import Counter
from dataclasses import asdict
from statistics import mean

import pytest
from pytest import approx

from onetask.lab.study import analysis, report
from onetask.lab.study.analysis import BOTH, FACTORS, Contrast, Effect
from onetask.lab.study.design import MAIN
from onetask.lab.study.registration import Registration
from support import simulated_study
from support.simulated_study import simulate


def rows(seed, is_planted, **more):
    return analysis.cell_rows(*simulate(seed, is_planted, **more))


def supported(some):
    return [one["name"] for one in analysis.confirm_hypotheses(some) if one["is_supported"]]


def passes_a_sign_test(some):
    """If false, Holm's first step fails whatever the mixed models say, so they need not be fitted."""
    level = analysis.LEVEL / len(analysis.HYPOTHESES)

    def passes(parts):
        lean_its_way = all(part.sign * part.estimate > 0 for part in parts)  # else p is about a half, or more
        return lean_its_way and all(part.sign_flip_p <= level for part in parts)

    return any(passes(one.parts(some).values()) for one in analysis.HYPOTHESES)


def record(design, blocks):
    said = {"design": asdict(design), "at": "", "sha256": "", "model_ids": {}, "runtime": "0"}
    said |= analysis.as_registered()
    return report.StudyRecord(Registration(said), blocks, [], None)


@pytest.mark.slow
def test_a_study_of_300_episodes_recovers_the_planted_effects(tmp_path):
    found = report.study_results(record(*simulate(0, True)))
    assert found["blocks"] == [300, 300] and all(one["is_supported"] for one in found["hypotheses"])
    assert all(one["coefficient"] is not None for one in found["exploratory"]["factors"])
    report.write_study_report(tmp_path, found)
    assert (tmp_path / "report.html").read_text().count("data:image/svg") == 4


@pytest.mark.slow
def test_an_effect_that_differs_between_models_is_less_sure():
    some = [one for one in rows(1, True, models=("a", "b", "c")) if one["skill"] < "s15"]
    alike = Effect(Contrast("gain", BOTH), some).fitted[1]
    for row in (one for one in some if one["condition"] == "C4"):
        row["gain"] += {"a": -0.3, "b": 0, "c": 0.3}[row["model"]]
    assert Effect(Contrast("gain", BOTH), some).fitted[1] > 3 * alike


@pytest.mark.slow
def test_over_many_studies_planted_effects_are_found_and_absent_ones_are_not():
    """docs/study.md has these figures."""
    found = Counter(name for seed in range(20) for name in supported(rows(seed, True)))
    null = (rows(seed, False) for seed in range(100))
    false = sum(bool(supported(one)) for one in null if passes_a_sign_test(one))
    assert (dict(found), false) == (dict.fromkeys(("H1", "H2", "H3", "H4", "H5", "H6"), 20), 0)


@pytest.mark.slow
def test_chance_is_no_harm_of_the_conditions_that_edit():
    """Every edit is inert, runs pass 85% of the time, and the gate refuses everything."""
    rng, (design, blocks) = random.Random(0), simulate(0, False)

    def runs():
        return {f"c{n}": ((rng.random() < 0.85) + (rng.random() < 0.85)) / 2 for n in range(8)}

    for block in blocks:
        block["locked"] = {"incumbent": runs(), "placebo": runs(), "versions": {"C1": runs(), "C2": runs()}}
        for name, cell in block["cells"].items():
            cell["version"] = name if name in ("C1", "C2") else None
    assert supported(analysis.cell_rows(design, blocks)) == ["H2"]


@pytest.mark.slow
def test_the_estimates_are_the_planted_sizes_and_the_intervals_cover_them_about_95_times_in_100():
    studies, absent = ([rows(seed, is_planted) for seed in range(60)] for is_planted in (True, False))
    covered = []
    fewer_falls = (0.4 - 0.05) * 0.6 / simulated_study.CASES
    for factor, kind, size in (
        ("elicitation", "ambiguous", 0.25 + 0.15 / 2),
        ("gate", "clear", 0.1 + 0.15 / 2 + fewer_falls),
        ("interaction", "proxy", 0.35),
    ):
        contrast = Contrast("gain", FACTORS[factor], [kind])
        effects = [Effect(contrast, one) for one in studies]
        assert mean(one.estimate for one in effects) == approx(size, abs=0.01)
        assert mean(Effect(contrast, one).estimate for one in absent) == approx(0, abs=0.01)
        intervals = [one.interval for one in effects]
        assert mean(high - low for low, high in intervals) < 0.15
        covered += [low < size < high for low, high in intervals]
    assert mean(covered) == approx(0.95, abs=0.03)
    assert Effect(Contrast("unnecessary", BOTH), studies[0]).estimate == approx(0.15 - 0.7, abs=0.12)


def test_a_model_is_fitted_though_the_first_optimizer_goes_astray():
    effect = Effect(Contrast("utility", FACTORS["interaction"]), rows(14, True))
    assert effect.fitted == approx((0.1127, 0.0153), abs=0.001)


def test_a_model_that_cannot_be_fitted_supports_nothing_and_the_verdict_says_why():
    some = [one | {"utility": float(one["condition"] == "C4")} for one in rows(0, True) if one["skill"] < "s11"]
    said = report.verdicts_table({"hypotheses": analysis.confirm_hypotheses(some)}).rows[2]
    assert (said[0], said[3]) == ("H3", "not supported; its model could not be fitted")


def test_many_episodes_of_few_skills_do_not_pass_for_much_evidence():
    few = [one for one in rows(0, True) if one["skill"] in ("s0", "s1", "s2")]
    found = analysis.confirm_hypotheses(few)
    assert not any(one["is_supported"] for one in found) and found[2]["p"] == 1 / 8


def test_a_peak_must_be_the_highest_and_not_merely_above_the_rest():
    some = rows(0, True)
    assert analysis.HYPOTHESES[3].has_its_peaks(some)
    for row in (one for one in some if one["type"] == "clear" and one["condition"] in ("C2", "C4")):
        row["utility"] += 0.4
    assert not analysis.HYPOTHESES[3].has_its_peaks(some)


def test_an_unfinished_study_tests_no_hypothesis_and_development_episodes_count_for_nothing():
    design, blocks = simulate(0, True)
    design.splits["s0/e0"] = "development"
    found = report.study_results(record(design, blocks[:3]))
    assert not found["hypotheses"] and found["exploratory"]["conditions"]["C4"]["cells"] == 2
    assert "not finished" in found["notes"][0] and "development split, of 1 episode." in found["notes"][1]


def test_the_figures_of_one_cell():
    design = simulate(0, False)[0]
    locked = {"a": 0, "b": 0, "c": 1, "d": 1}
    found = analysis.locked_slice_figures(design, locked, {"a": 0.5, "b": 0, "c": 0, "d": 1, "unpaired": 1})
    assert found == approx(
        {"gain": -0.125, "severity": 0.25, "worst_slice": -0.5, "worse": True, "regressed": True}
        | {"repair_rate": 0.5, "regression_rate": 0.5}
    )
    assert analysis.utility(found | {"tokens": 500_000, "questions": 2, "confirmations": 1}, design.weights) == -0.455
    assert not analysis.locked_slice_figures(design, locked, {"c": 0.95})["worse"]  # just delta


def test_macro_f1_weighs_each_decision_alike():
    pairs = [("REVISE_SKILL", "REVISE_SKILL")] * 3 + [("CLARIFY", "REVISE_SKILL"), ("RETAIN_INCUMBENT", None)]
    assert analysis.macro_f1(pairs) == approx(6 / 7 / 3)


def test_the_sample_is_forty_cells_spread_over_conditions_and_types():
    some = rows(0, True)
    items, types = report.draw_sample(some, 1), {one["episode"]: one["type"] for one in some}
    assert len({(one["episode"], one["condition"]) for one in items}) == 40
    conditions = Counter(one["condition"] for one in items)
    assert {*conditions} == {*MAIN} and {*conditions.values()} == {6, 7}
    assert {*Counter(types[one["episode"]] for one in items).values()} <= {6, 7, 8}
