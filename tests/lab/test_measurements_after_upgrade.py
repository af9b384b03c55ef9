"""Evals and studies that an earlier release stored are not bought again."""

import shutil

from onetask.lab.evals import plans
from onetask.library import Library
from onetask.project import Project


def test_the_built_in_generator_has_the_version_of_a_copy_that_sets_its_limit(home):
    library = Library(Project(home.root))
    built_in = plans._agent_digest(library.prompt("build/generator"))
    text = (library.built_in / "build/generator.md").read_text()
    home.write("prompts/build/generator.md", text.replace("initial_max_tokens: 32000", "max_tokens: 32000"))
    copy = Library(Project(home.root)).prompt("build/generator")
    assert copy.get("max_tokens") == 32_000 and plans._agent_digest(copy) == built_in


def test_a_stopped_study_keeps_its_runs_when_the_built_in_messages_change(field, monkeypatch, tmp_path):
    field.design(episodes=["episodes/notes/faulty"], conditions=["C4"])
    field.run("--budget", "0.03", "--jobs", "1", exits=4)
    assert field.asked("work")
    upgraded = shutil.copytree(Library(Project(field.home.root)).built_in, tmp_path / "upgraded/prompts")
    for name in ("messages.yaml", "summarizer.md"):
        (upgraded / "runtime" / name).write_text((upgraded / "runtime" / name).read_text() + "\n# New.\n")
    monkeypatch.setattr("onetask.library.starter_folder", lambda: upgraded.parent)
    field.run()
    assert len(field.asked("work")) == 1 + 8 + 6
