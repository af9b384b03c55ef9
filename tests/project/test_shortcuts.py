"""Each quick path agrees with the slow one that it stands before."""

import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetask import BadInput
from onetask.engine import status
from onetask.library import templates
from onetask.project import source
from onetask.schema import check_schema, explain
from onetask.schema.quick import surely_fits
from onetask.workflow import expand
from support import course

NAMES = st.sampled_from(["a", "b", "type"])
SCALARS = st.sampled_from([None, True, False, 0, 1, 1.0, -1, 2.5, "", "a", "string", "object", "("])
DATA = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner), max_leaves=6)
TYPES = st.sampled_from(["string", "integer", "number", "boolean", "array", "object", "null"])
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength", "minItems", "maxItems", "minProperties")
KEYWORDS = (*BOUNDS, "type", "enum", "required", "properties", "items", "additionalProperties", "pattern", "anyOf")


def rules(inner):
    known = dict.fromkeys(BOUNDS, st.integers(0, 2)) | dict.fromkeys(("items", "additionalProperties"), inner)
    known |= {"type": TYPES | st.lists(TYPES, min_size=1, unique=True), "enum": st.lists(DATA), "const": DATA}
    known |= {"required": st.lists(NAMES, unique=True), "properties": st.dictionaries(NAMES, inner)}
    one = st.one_of(*(st.tuples(st.just(key), values) for key, values in known.items()))
    return st.lists(one, max_size=3).map(dict)


@settings(max_examples=400)
@given(DATA, rules(st.booleans() | rules(st.booleans())))
def test_data_that_surely_fits_has_no_fault(data, schema):
    assert not (surely_fits(data, schema) and explain.data_faults(data, schema))


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(KEYWORDS), DATA | rules(st.booleans()), min_size=1, max_size=2))
def test_no_fault_of_a_schema_is_missed(schema):
    assert set(explain.schema_faults(schema)) <= set(check_schema(schema))


@given(
    st.recursive(st.text() | SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6)
)
def test_a_file_dumped_by_libyaml_reads_back_the_same(data):
    assert source.Source("a.yaml", source.dump_yaml({"a": data})).load() == {"a": data}


TAGS = st.sampled_from(["{{ item.id }}", "{{item.n}}", "{{ item.on }}", "{{ item.all }}", "{{ item.items }}"])


@given(st.lists(TAGS | st.sampled_from(["a", " ", "\n", "\r\n", "}", "}}", "#", "%}", "{# c #}"])).map("".join))
def test_a_plain_template_comes_out_as_jinja_would_have_it(text):
    variables = {"item": {"id": "{{ a\0 }}", "n": 3, "on": True, "all": [1], "items": "mine"}}
    assert "{" not in text or templates.render_pieces(text, variables) == templates._template(text).render(
        variables
    ).split("\0")


def test_emoji_are_not_escaped_in_a_file():
    assert source.dump_yaml({"a": "Tie 🪢"}) == "a: Tie 🪢\n"


@pytest.mark.parametrize("text", ["- " * 60 + "a", "[a: " * 30 + "]" * 30, "? " * 60 + "a", "a: &a [*a]"])
def test_yaml_beyond_a_limit_is_never_taken_for_modest(text):
    with pytest.raises(BadInput, match="has more than"):
        source.Source("a.yaml", text).load()


def test_a_reused_unit_is_what_filling_it_anew_would_give(home, monkeypatch):
    plain, compared = status.Status.__init__, []

    def twice(self, state, running=()):
        plain(self, state, running)
        with monkeypatch.context() as patch:
            patch.setattr(state, "filled", {})
            plain(anew := status.Status.__new__(status.Status), state, running)
        assert anew.rows == self.rows
        compared.append(self)

    def script(asked, number):
        if course.target(asked) == "units/u2/u2-m1/lesson.md":
            with suppress(AssertionError):  # once
                home.edit("workspaces/course/units/u1/plan.md", "title: Torches", "title: Candles")
        return course.sound(asked)

    monkeypatch.setattr(status.Status, "__init__", twice)
    home.scripts[""] = script
    home.agents("run", "course", "Shadows.", exits=3)
    assert len(compared) > 15


def test_the_work_of_a_run_grows_with_its_items_and_no_faster(home, monkeypatch):
    looks, stands = [], expand.CachedUnit.stands
    monkeypatch.setattr(expand.CachedUnit, "stands", lambda *given: looks.append(1) or stands(*given))
    monkeypatch.setattr("onetask.engine.run._LATEST_SECONDS", 600)
    home.scripts["lister"] = lambda asked, number: course.data(
        {"pages": [{"id": f"p{n}", "title": "Knots"} for n in range(60)]}
    )
    assert len(home.run("--jobs", "2")) == 122
    assert len(looks) < 20 * 122, "a survey after every job looks at each unit hundreds of times"


@pytest.mark.parametrize("command", [["status"], ["run", "guide"]])
def test_a_look_at_finished_work_loads_no_heavy_library(home, command):
    home.run()
    script = f"import sys; from onetask.cli import execute; assert execute({command}) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"anthropic", "asyncio", "jsonschema", "markdown_it", "rich", "tenacity"} & set(loaded)
