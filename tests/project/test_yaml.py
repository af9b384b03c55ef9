"""YAML is read within limits, and written so that it reads back the same, with or without libyaml."""

import importlib.util
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from onetask import BadInput
from onetask.project import source

SCALARS = st.text() | st.sampled_from([None, True, False, 0, -1, 2.5, "no", "1:30", "007"])
DATA = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6)


@pytest.fixture(scope="module")
def without_libyaml():
    """A second copy of the module, loaded as it is where PyYAML was built without libyaml."""
    spec = importlib.util.spec_from_file_location("source_without_libyaml", source.__file__)
    module = importlib.util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(yaml, "CSafeLoader", raising=False)
        patch.delattr(yaml, "CSafeDumper", raising=False)
        patch.setitem(sys.modules, spec.name, module)
        spec.loader.exec_module(module)
    return module


@given(data=DATA)
def test_what_is_written_reads_back_the_same(data):
    assert source.Source("a.yaml", source.dump_yaml({"a": data})).load() == {"a": data}


@settings(max_examples=30)
@given(data=DATA)
def test_text_for_a_digest_does_not_depend_on_libyaml(without_libyaml, data):
    assert source.stable_yaml(data) == without_libyaml.stable_yaml(data)


def test_emoji_are_not_escaped_in_a_file():
    assert source.dump_yaml({"a": "Tie 🪢"}) == "a: Tie 🪢\n"


NESTED_BY_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 60))
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        pytest.param("- " * 51 + "a", "50 levels", id="lists"),
        pytest.param("- " * 100_000 + "a", "50 levels", id="enough lists to overflow a stack"),
        pytest.param("[a: " * 30 + "]" * 30, "50 levels", id="brackets"),
        pytest.param("? " * 60 + "a", "50 levels", id="keys"),
        pytest.param(NESTED_BY_ALIASES, "50 levels", id="nested by aliases"),
        pytest.param("a: &a [*a]", "200,000 values", id="cycle"),
        pytest.param(LAUGHS, "200,000 values", id="billion laughs"),
        pytest.param("a: &a 1\nb: [" + "*a, " * 1001 + "]", "1,000 aliases", id="aliases"),
    ],
)
def test_yaml_over_a_limit_is_refused_by_either_parser(without_libyaml, text, limit):
    for module in (source, without_libyaml):
        with pytest.raises(BadInput, match=f"has more than {limit}"):
            module.Source("a.yaml", text).load()


def test_yaml_at_the_limits_is_read():
    assert source.Source("a.yaml", "- " * 50 + "a").load()
    assert len(source.Source("a.yaml", "a: &a 1\nb: [" + "*a, " * 1000 + "]").load()["b"]) == 1000
    assert len(source.Source("a.yaml", "- a\n" * 10_000).load()) == 10_000
