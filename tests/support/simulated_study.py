"""A study of 300 episodes whose blocks are drawn at random, with effects that are planted or absent."""

import numpy as np

from onetask.lab.study.design import DOMAINS, MAIN, TERMS, TEST, TYPES, WEIGHTS, Design

SKILLS, EACH, CASES = 30, 10, 8
CAUSES = {"no_change": ("nobody", "RETAIN_INCUMBENT"), "conflicting": ("spec", "CLARIFY")}
# What elicitation adds to the gain, by type; what the gate adds; and what both add on top.
ELICITATION = {**dict.fromkeys(TYPES, 0.05), "ambiguous": 0.25, "misdiagnosed": 0.25}
GATE = 0.1
BOTH = {**dict.fromkeys(TYPES, 0.15), "proxy": 0.35}


def simulate(seed, is_planted, models=("m",)):
    """Returns the design and the observations. Without planted effects, C1 to C4 are alike but for chance.

    Chance includes base skills that favour one condition, as real ones would.
    """
    rng, blocks = np.random.default_rng(seed), []
    for skill in range(SKILLS):
        leanings = dict(zip(MAIN, rng.normal(0, 0.04, len(MAIN)), strict=True))
        for number in range(skill * EACH, (skill + 1) * EACH):
            kind = TYPES[number % len(TYPES)]
            cause, action = CAUSES.get(kind, ("skill", "REVISE_SKILL"))
            about = {"episode": f"s{skill}/e{number}", "skill": f"s{skill}", "domain": DOMAINS[skill % 4], "type": kind}
            about |= {"cause": cause, "action": action, "author": "simulated"}
            blocks += [{**about, "model": one, **_block(rng, about, leanings, is_planted)} for one in models]
    splits = {one["episode"]: TEST for one in blocks}
    return Design("simulated", "", models, models[0], MAIN, splits, seed, TERMS, WEIGHTS), blocks


def _block(rng, about, leanings, is_planted):
    kind, should_edit = about["type"], about["action"] == "REVISE_SKILL"
    before = np.clip(rng.normal(0.25, 0.08, CASES), 0, 1)
    before[0] = 0.9
    cells, versions, luck = {}, {}, rng.normal(0, 0.05)
    for name in MAIN:
        elicits, gates = (is_planted and name in some for some in (("C2", "C4", "C5"), ("C3", "C4", "C5")))
        is_promoted = name != "C0" and (should_edit or rng.random() < (0.15 if elicits and gates else 0.7))
        gain = ELICITATION[kind] * elicits + GATE * gates + BOTH[kind] * (elicits and gates)
        after = before + luck + leanings[name] + rng.normal(0, 0.08) + rng.normal(0, 0.05, CASES)
        after[1:] += gain * CASES / (CASES - 1)
        if rng.random() < (0.05 if gates else 0.4):
            after[0] = 0.3
        versions |= {name: _named(after)} if is_promoted else {}
        cells[name] = _cell(name, is_promoted, int(rng.integers(50_000, 150_000)))
    placebo = _named(before + rng.normal(0, 0.05, CASES))
    return {"cells": cells, "locked": {"incumbent": _named(before), "placebo": placebo, "versions": versions}}


def _named(scores):
    return {f"c{n}": float(one) for n, one in enumerate(np.clip(scores, 0, 1))}


def _cell(name, is_promoted, tokens):
    said = (
        {"decision": "REVISE_SKILL", "owner": "skill"}
        if is_promoted
        else {"decision": "RETAIN_INCUMBENT", "owner": "nobody"}
    )
    counts = (
        "questions",
        "rounds",
        "fruitful",
        "premature",
        "confirmations",
        "seconds",
        "rollouts",
        "edit_distance",
        "token_growth",
    )
    marks = ("field_recall", "field_precision", "invariant_recall", "invariant_precision", "failure", "usd")
    said |= {"version": name if is_promoted else None, "candidates": int(is_promoted), "tokens": tokens, "runtime": "0"}
    return said | dict.fromkeys(counts, 0) | dict.fromkeys(marks)
