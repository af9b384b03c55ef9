"""A command imports the copy of a project that is in its working folder, though the original is installed."""

import json
import os
import venv

import pytest

from support.home import bash

REPO, TEST = "workspaces/guide/repo", "python -c 'import tally; assert tally.add(1, 1) == 2'"
GOOD, BAD = "def add(a, b): return a + b", "def add(a, b): return a - b"
FINDER = """\
    import importlib.util, sys
    MAPPING = {'tally': '%s'}
    class Finder:
        @staticmethod
        def find_spec(name, path=None, target=None):
            if name in MAPPING:
                return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
    sys.meta_path.append(Finder)
    """


@pytest.fixture
def install(home, tmp_path, monkeypatch):
    """Installs a sound original in a virtual environment on PATH, and puts a broken copy in the workspace."""
    venv.create(tmp_path / "env", symlinks=True)
    monkeypatch.setenv("PATH", f"{tmp_path / 'env/bin'}{os.pathsep}{os.environ['PATH']}")
    [library] = (tmp_path / "env").glob("lib/*/site-packages")

    def install(how, layout="src", original="original", is_named=True):
        for top, code in ((original, GOOD), (REPO, BAD)):
            home.write(f"{top}/{layout}/tally/__init__.py", code)
            home.write(f"{top}/pyproject.toml", '[project]\nname = "Tally.Up"\n' * is_named)
        folder = (home.root / original / layout).resolve()
        if how == "pth":
            home.write(library / "tally.pth", f"{folder}\n")
        elif how == "links":
            for top in (original, REPO):
                (links := home.root / top / "build/__editable__.tally").mkdir(parents=True)
                (links / "tally").symlink_to(folder / "tally")
            home.write(library / "tally.pth", f"{home.root / original}/build/__editable__.tally\n")
        elif how == "finder":
            home.write(library / "__editable___tally_finder.py", FINDER % (folder / "tally"))
            home.write(library / "__editable__.tally.pth", "import __editable___tally_finder\n")
        else:
            home.write(library / "tally/__init__.py", GOOD)
            home.write(library / "tally_up-1.0.dist-info/METADATA", "")

    return install


def checked(command):
    return {"writes": "repo/", "more": f"attempts: 1, checks: [run: {json.dumps(command)}]"}


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
@pytest.mark.parametrize("layout", ["src", "."])
@pytest.mark.parametrize("how", ["pth", "finder", "copied"])
def test_broken_code_fails_its_check_and_the_agents_own_test(install, step, how, layout, flags):
    install(how, layout)
    [seen] = step(bash(f"echo x > repo/a; {TEST}"), **checked(TEST), flags=flags, exits=3)
    assert "AssertionError" in seen


@pytest.mark.parametrize("original", ["original", "../elsewhere", "."])
@pytest.mark.parametrize("how", ["pth", "finder"])
def test_mended_code_passes_wherever_the_original_is_and_however_python_starts(home, install, step, how, original):
    install(how, original=original, is_named=False)
    home.write(f"{original}/src/tally/__init__.py", BAD)
    home.write(f"{REPO}/src/tally/__init__.py", GOOD)
    step(bash("echo x > repo/a"), **checked(f"cd repo && {TEST.replace('-c', '-I -c')}"))


@pytest.mark.parametrize("how", ["pth", "finder", "links"])
def test_a_package_that_the_agent_deleted_is_not_found_in_the_original(home, install, step, how):
    install(how)
    step(bash("rm -r repo/src; echo x > repo/a"), **checked(TEST), exits=3)


def test_another_project_that_is_installed_is_left_alone(home, install, step):
    install("pth")
    home.write("original/src/tests/__init__.py", "")
    other = "rm -r repo/*; mkdir repo/tests; echo '#' > repo/tests/__init__.py"
    step(bash(other), **checked(TEST))


@pytest.mark.parametrize("work", ['[project]\nname = "report"\n', ""])
@pytest.mark.parametrize("is_named", [True, False])
def test_a_library_that_shares_a_files_name_with_the_work_is_still_imported(home, install, step, is_named, work):
    install("pth", layout=".", is_named=is_named)
    home.write("original/main.py", "")
    home.write(f"{REPO}/pyproject.toml", work)
    step(bash("rm -r repo/tally; echo import tally > repo/main.py"), **checked("cd repo && python main.py"))


def test_another_projects_module_does_not_shadow_a_librarys(home, install, step):
    install("pth")
    home.write("original/src/config.py", "")
    home.write(f"{REPO}/pyproject.toml", '[project]\nname = "report"\n')
    step(bash("rm -r repo/src; echo 1/0 > repo/config.py"), **checked("python -c 'import config'"))


def test_a_copy_under_a_new_name_is_known_by_its_package(home, install, step):
    install("pth")
    home.write(f"{REPO}/pyproject.toml", '[project]\nname = "tally-fork"\n')
    step(bash("echo x > repo/a"), **checked(TEST), exits=3)


def test_a_score_tests_the_work_and_not_the_original(home, install):
    install("pth")
    home.write("rubric.yaml", json.dumps({"assertions": [{"run": TEST}]}))
    home.agents("score", REPO, "original", "--rubric", "rubric.yaml", "--files", "src/", "--out", "s.json")
    assert [one["score"] for one in json.loads(home.read("s.json"))["works"]] == [0, 1]
