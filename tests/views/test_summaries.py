"""Looking over many workspaces uses cached summaries, and always says what a fresh status would."""

import io
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from onetask import Workspace
from onetask.project import Project, cache_folder, starter_folder
from onetask.views import summaries
from support.home import FLOW, P1, P1_FILE
from support.page import Site

NAMES = ("guide", "other")
_PROJECT_FILES = {}


@pytest.fixture
def signed(home):
    """Two workspaces that are signed off. They are run once in each process, and copied."""
    if not _PROJECT_FILES:
        home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
        for name in NAMES:
            home.run("A guide to knots.", "--workspace", name, exits=3)
            home.agents("approve", f"{name}/whole-review")
        files = (path for path in home.root.rglob("*") if path.is_file())
        _PROJECT_FILES.update({path.relative_to(home.root): path.read_bytes() for path in files})
    for path, raw in _PROJECT_FILES.items():
        home.write(path, raw)
    return home


@pytest.fixture
def worked_out(monkeypatch):
    """The names of the workspaces whose status has been worked out."""
    names, status = [], Workspace.status
    monkeypatch.setattr(Workspace, "status", lambda self, **options: names.append(self.name) or status(self, **options))
    return names


@pytest.fixture
def stopped_clock(monkeypatch):
    """The cache sees every file with the same times, as if all edits fell within one tick of the clock."""

    def timeless(read):
        def stat(path):
            found = read(path)
            return SimpleNamespace(st_mode=found.st_mode, st_size=found.st_size, st_mtime_ns=0, st_ctime_ns=0)

        return stat

    timeless_os = SimpleNamespace(**{**vars(os), "stat": timeless(os.stat), "lstat": timeless(os.lstat)})
    monkeypatch.setattr(summaries, "os", timeless_os)


def look(home, *flags):
    """Returns what `status` says of all workspaces, after checking it against what it says of each alone."""
    home.agents("status", *flags, exits=None)
    together, alone = (home.out, home.err), ("", "")
    for name in Project(home.root).workspace_names():
        home.agents("status", name, *flags, exits=None)
        alone = (alone[0] + home.out, alone[1] + home.err)
    assert together == alone
    return together


def cache_files():
    return sorted(cache_folder().glob("summaries/*/*"))


def test_only_a_workspace_that_has_changed_is_worked_out_again(signed, worked_out):
    site = Site(signed.root)
    for show in (lambda: signed.agents("status"), site.open):
        show()
        worked_out.clear()
        show()
        assert worked_out == []
        signed.write(P1_FILE, signed.read(P1_FILE) + "More.\n")
        show()
        assert worked_out == ["guide"]


def test_each_form_of_status_has_summaries_of_its_own(signed):
    signed.edit(P1_FILE, "Version 1", "Mine")
    forms = [(), ("--json",), ("--readiness",), ("--readiness", "--json"), ("-C", str(signed.root))]
    outputs = [look(signed, *flags) for flags in forms]
    assert len(set(outputs)) == len(forms) and [look(signed, *flags) for flags in forms] == outputs


def delete_approval(home):
    [approval] = home.root.glob("comments/gates/guide/whole-review.md/*-ana.md")
    approval.unlink()


def link_to_a_copy_outside(home):
    (home.root / P1_FILE).rename(home.root.parent / "p1.md")
    (home.root / P1_FILE).symlink_to(home.root.parent / "p1.md")


CHANGES = {
    "an edit of the same size": lambda home: home.edit(P1_FILE, "Version 1", "Version 7"),
    "a new file": lambda home: home.write("workspaces/guide/pages/p3.md", "Another."),
    "a deleted file": lambda home: (home.root / P1_FILE).unlink(),
    "a renamed file": lambda home: (home.root / P1_FILE).rename(home.root / "workspaces/guide/pages/p9.md"),
    "a file that becomes a link": link_to_a_copy_outside,
    "the record": lambda home: home.edit("workspaces/guide.record.jsonl", '"output_tokens":100', '"output_tokens":900'),
    "a first comment on a file": lambda home: home.write(f"comments/{P1_FILE}/shorter.md", "Shorter."),
    "a rejection": lambda home: home.agents("reject", P1, "-m", "No."),
    "a deleted approval": delete_approval,
    "a gate file": lambda home: home.write("gates/guide/page-review/p9.md", home.read(f"gates/{P1}.md")),
    "a prompt": lambda home: home.edit("prompts/scribe.md", "ROLE=scribe", "ROLE=writer"),
    "a deleted prompt": lambda home: (home.root / "prompts/scribe.md").unlink(),
    "the workflow": lambda home: home.edit(FLOW, "rounds: 2", "threshold: 9.5"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen_at_once(signed, stopped_clock, change):
    signed.agents("status")
    before = signed.out
    CHANGES[change](signed)
    assert look(signed)[0] != before


def test_a_change_of_price_is_seen(signed, stopped_clock):
    (signed.root / P1_FILE).unlink()
    before = look(signed)
    signed.write("prompts/models.yaml", "sonnet: {price: {input: 300, output: 900}}")
    assert look(signed) != before


def test_a_change_to_a_built_in_prompt_is_seen(signed, stopped_clock, monkeypatch, tmp_path):
    built_in = shutil.copytree(starter_folder() / "prompts", tmp_path / "starter/prompts")
    monkeypatch.setattr("onetask.library.starter_folder", lambda: built_in.parent)
    scribe = (signed.root / "prompts/scribe.md").rename(built_in / "scribe.md")
    before = look(signed)
    scribe.write_text(scribe.read_text().replace("ROLE=scribe", "ROLE=writer"))
    assert look(signed) != before


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("elsewhere/scribe.md", "elsewhere/scribe.md"),
        ("scribe", ".claude/agents/scribe.md"),
        ("scribe", "../.claude/agents/scribe.md"),
    ],
)
def test_a_change_to_a_prompt_outside_prompts_is_seen(signed, stopped_clock, worked_out, name, place):
    signed.write(place, signed.read("prompts/scribe.md"))
    (signed.root / "prompts/scribe.md").unlink()
    signed.edit(FLOW, "agent: scribe", f"agent: {name}")
    signed.run("--keep", exits=None)
    look(signed)
    before = look(signed)
    worked_out.clear()
    signed.agents("status")
    assert worked_out == []
    signed.edit(place, "ROLE=scribe", "ROLE=writer")
    assert look(signed) != before


def test_a_new_file_that_takes_a_prompts_place_is_seen(signed, stopped_clock):
    signed.edit(FLOW, "agent: scribe", "agent: scribe.md")
    look(signed)
    before = look(signed)
    signed.write("scribe.md", "---\ntools: []\n---\nROLE=writer\n")
    assert look(signed) != before


def test_verdicts_that_turn_up_under_a_workspaces_old_name_are_seen(signed):
    for name in ("guide", "guide.record.jsonl"):
        (signed.root / "workspaces" / name).rename(signed.root / "workspaces" / name.replace("guide", "knots"))
    verdicts = (signed.root / "comments/gates/guide").rename(signed.root / "elsewhere")
    assert look(signed)[1] == ""
    verdicts.rename(signed.root / "comments/gates/guide")
    assert "seems to have been renamed" in look(signed)[1]


def inbox(site):
    """What the inbox says of each workspace that it can open."""
    rows = site.open().tree.xpath("//*[@id='all']/li[.//time]")
    return {row.findtext(".//a"): row.text_content().rpartition(" · ")[2].strip() for row in rows}


def test_a_comment_that_a_merge_brings_under_a_former_name_is_seen(signed):
    signed.agents("rename", "guide", "knots")
    site = Site(signed.root)
    assert look(signed)[1] == "" and inbox(site)["knots"] == "Signed off."
    signed.write(f"comments/{P1_FILE}/unsafe.md", "This knot is unsafe.")
    assert "seems to have been renamed" in look(signed)[1] and "knots" not in inbox(site)


def test_a_record_that_has_lost_its_folder_and_fits_another_better_is_seen(signed):
    shutil.copytree(signed.root / "workspaces/guide", signed.root / "workspaces/other", dirs_exist_ok=True)
    signed.write("workspaces/third/brief.md", "So that two workspaces are left.")
    assert look(signed)[1] == ""
    shutil.rmtree(signed.root / "workspaces/guide")
    assert "has a deleted workspace's record" in look(signed)[1]


def test_a_key_that_changes_the_model_is_seen(signed, monkeypatch):
    signed.edit("workspaces/guide.record.jsonl", '"model":null', '"model":"tiny"')
    assert "on tiny" not in look(signed)[0]
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "on tiny" in look(signed)[0]


def test_other_code_or_another_version_of_a_package_uses_no_summary(signed, worked_out, monkeypatch, tmp_path):
    (tmp_path / "site/onetask").mkdir(parents=True)
    monkeypatch.setattr("onetask.__file__", str(tmp_path / "site/onetask/__init__.py"))
    monkeypatch.syspath_prepend(tmp_path / "site")
    for file, text in (("onetask/rules.py", "a"), ("onetask/rules.py", "b"), ("pypdf-99.dist-info", "")):
        (tmp_path / "site" / file).write_text(text)
        monkeypatch.setattr(summaries, "_RUNTIME_HASH", summaries._hash_runtime())
        signed.agents("status")
    assert worked_out == [*NAMES] * 3


def test_the_inbox_sees_a_run_that_has_changed_no_file_yet(signed):
    def states():
        return Site(signed.root).open().all("//ul[@class='rows card']//span[contains(@class, 'badge')]")

    assert states() == ["done", "done"]
    with Project(signed.root).lock("runs/guide"):
        assert sorted(states()) == ["at work", "done"]


def test_the_inbox_stops_saying_signed_off_after_an_edit(signed, stopped_clock):
    site = Site(signed.root)
    assert inbox(site)["guide"] == "Signed off."
    signed.edit(P1_FILE, "Version 1", "Version 7")
    assert "signature has lapsed" in inbox(site)["guide"] and inbox(site)["other"] == "Signed off."


def test_an_edit_that_is_made_while_a_status_is_worked_out_and_then_undone_leaves_no_trace(signed, stopped_clock):
    status, text = Workspace.status, signed.read(P1_FILE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workspace, "status", lambda self: signed.write(P1_FILE, "Mine.") or status(self))
        signed.agents("status")
    signed.write(P1_FILE, text)
    look(signed)


def test_a_step_that_is_broken_is_looked_at_again(signed, worked_out):
    signed.write("workspaces/guide/brief.md", bytes(range(256)))
    for _ in range(2):
        signed.agents("status", exits=None)
    assert worked_out == ["guide", "other", "guide"]


def test_a_workspace_with_too_many_files_is_not_cached(signed, worked_out, monkeypatch):
    monkeypatch.setattr(summaries, "MAX_FILES", 300)
    for number in range(300):
        signed.write(f"workspaces/guide/node_modules/{number}.js", "")
    for _ in range(2):
        signed.agents("status")
    assert worked_out == ["guide", "other", "guide"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-9],
        lambda own, other: own.replace(b"not ready for sign-off", b"signed off"),
        lambda own, other: other,
        lambda own, other: own.partition(b"\n")[0] + b"\n" + other.partition(b"\n")[2],
    ],
    ids=["empty", "cut short", "edited", "another workspace's", "another's under its own seal"],
)
def test_a_damaged_summary_is_not_used(signed, damage):
    signed.edit(P1_FILE, "Version 1", "Mine")
    before = look(signed, "--readiness")
    [own, other] = sorted(cache_files(), key=lambda file: b"signed off" in file.read_bytes())
    own.write_bytes(damage(own.read_bytes(), other.read_bytes()))
    assert look(signed, "--readiness") == before


def test_a_copy_of_a_project_does_not_use_its_summaries(signed, worked_out, tmp_path, monkeypatch):
    signed.agents("status")
    [folder] = cache_folder().glob("summaries/*")
    monkeypatch.chdir(shutil.copytree(signed.root, tmp_path / "clone"))
    signed.agents("status")
    [clones_folder] = set(cache_folder().glob("summaries/*")) - {folder}
    shutil.copytree(folder, clones_folder, dirs_exist_ok=True)
    signed.agents("status")
    assert worked_out == [*NAMES] * 3


def test_status_works_where_no_cache_can_be_written(signed, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way.")
    assert "Every milestone is closed" in look(signed)[0]


def test_summaries_that_are_a_month_old_are_deleted(signed):
    signed.agents("status")
    for file in (old_files := cache_files()):
        os.utime(file, (0, 0))
    signed.agents("status", "--json")
    assert len(cache_files()) == 2 and not any(file.exists() for file in old_files)


def test_a_status_reads_no_file_and_no_variable_that_the_seal_leaves_out(made, monkeypatch):
    """If this fails, a status has come to depend on something new, which `summaries.py` must hash too."""
    stored = Path(__file__).parents[1] / "stored/format-1-build"
    shutil.copytree(stored, made.root, dirs_exist_ok=True)
    shutil.copytree(stored / "private", made.root / ".onetask", dirs_exist_ok=True)
    (made.root / "repository").rename(made.root / "workspaces/build/app/.git")
    shutil.rmtree(made.root / "workspaces/guide")
    made.edit("workspaces/course/units/u1/quiz.yaml", "Where", "Whither")
    made.agents("comment", "workspaces/course/syllabus.md", "-m", "Shorter.")
    hashed, paths, variables, is_watching = set(), set(), set(), False

    def watch(owner, name, seen, position=0):
        function = getattr(owner, name)

        def watched(*arguments, **options):
            if is_watching:
                seen.add(arguments[position])
            return function(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    def summary(cache, name):
        nonlocal is_watching
        cache._hash_inputs(name, "shared")
        is_watching = True
        value = cache._summarize(Workspace.within(cache._session, name).status())
        is_watching = False
        return value

    for owner, name in ((os, "stat"), (os, "lstat"), (os, "listdir"), (os, "scandir"), (os, "open"), (io, "open")):
        watch(owner, name, paths)
    watch(type(os.environ), "__getitem__", variables, position=1)
    monkeypatch.setattr(summaries, "_hash_files", lambda places: hashed.update(map(Path, places)) or "hash")
    monkeypatch.setattr(summaries.SummaryCache, "summary", summary)
    for flags in ((), ("--readiness",), ("--readiness", "--json")):
        made.agents("status", *flags)
    Site(made.root).open()

    def is_covered(path):
        return any(path.is_relative_to(place) or place.is_relative_to(path) for place in hashed)

    read = {Path(path) for path in paths if not isinstance(path, int)}
    assert made.root / "workspaces/course/syllabus.md" in read
    assert [path for path in read if path.is_relative_to(made.root.parent) and not is_covered(path)] == []
    assert {name for name in variables if not name.startswith("ANTHROPIC_")} <= {"HOME", "APPDATA"}
