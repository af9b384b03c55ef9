"""What systems, editors and package managers leave among the work is no part of it."""

import pytest

from onetask.project import paths
from onetask.store import files
from support.home import FLOW, P1, bash, by_results

NAMES = [
    *("desktop.ini", "Desktop.INI", "Thumbs.db", "THUMBS.DB", "ehthumbs.db", "Icon\r", "Icon\uf00d", ".DS_Store"),
    *("a.md:Zone.Identifier", "a.md\uf03aZone.Identifier", "a.md:com.dropbox.attrs", "Thumbs.db:encryptable"),
    *("__MACOSX/a.md", "$RECYCLE.BIN/a.md", "~$a.docx", ".~lock.a.odt#", "~WRL0001.tmp", "Backup of a.wbk"),
    *("a.md~", "a.md.~1~", "a.bak", "A.MD.BAK", "#a.md#", "a.md.orig", "a.md.rej", "a.md.swp", "a.md.save", "a.md.old"),
    *("a.pdf.crdownload", "node_modules/a/a.md", "__pycache__/a.md", "u1.bak/a.md"),
    *("a.old", "a.backup", "a.md.bak.1", "a.md.bak-20270101", "a.bak.md", "AutoRecovery save of a.asd"),
]
WORK = ["icon", "icon.png", "settings.ini", "a.db", "game.save", "bakery.md", "#1.md", "Backup of data.md", "env/a.md"]
WORK += ["calc.asd", "old.md", "the.old.man.md", "db.backup.sh", "a.bakery.md"]
SITE = "milestones: {m1: [{step: site, agent: maker, writes: site/}, {gate: whole-review, judges: [%s]}]}"


def litter(home, folder, names=NAMES):
    for name in names:
        home.write(f"workspaces/guide/{folder}/{name}", "Left here.")


def signed(home):
    """Run a guide whose patterns would take in any file, and sign it."""
    home.write("workspaces/guide/sources/knots.md", "A bowline.")
    home.edit(FLOW, "reads: [brief.md]", "reads: [brief.md, sources/]")
    home.edit(FLOW, '["pages/*.md"]', '["pages/"]')
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml, sources/]\n      human: always")
    home.run(exits=3)
    home.agents("approve", "guide/whole-review")


def make_site(home, command, judges="site/"):
    home.write("prompts/maker.md", "---\ntools: Bash\n---\nROLE=maker")
    home.write(FLOW, SITE % judges)
    home.scripts["maker"] = by_results(bash(f"cd site && {command}"))
    home.run()
    return sorted(home.verdicts("guide/whole-review")[-1]["digests"]["judged"])


@pytest.fixture
def without_the_rule(monkeypatch):
    """Until it is undone, clutter counts as work, as it does in some stored projects."""
    with monkeypatch.context() as patch:
        for module in (paths, files):
            patch.setattr(module, "is_clutter", lambda name: False)
            patch.setattr(module, "is_environment", lambda folder: False)
        yield patch


def test_ordinary_names_are_work(tmp_path):
    for name in (*WORK, *NAMES, "tools/pyvenv.cfg", "tools/bin/a.md", "target/CACHEDIR.TAG"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert sorted(paths.walk_files(tmp_path)) == sorted(paths.scan_repository(tmp_path, ()).kept) == sorted(WORK)
    assert not paths.is_clutter("dist")


def test_clutter_makes_nothing_stale_and_voids_no_signature(home):
    signed(home)
    litter(home, "sources")
    litter(home, "pages")
    assert home.run() == [] and "Kept" not in home.out
    assert home.gate("guide/whole-review")["status"] == "approved"


def test_clutter_is_no_item_of_a_pattern_and_no_workspace(home):
    home.write(FLOW, 'milestones: {m1: [{step: s, each: "in/**", agent: scribe, writes: "out/{{ item.id }}.md"}]}')
    litter(home, "in", [*NAMES, "real.md"])
    home.write("workspaces/__MACOSX/guide/._brief.md", "Left here.")
    assert home.run() == ["scribe"]
    home.agents("status")
    assert "MACOSX" not in home.out


@pytest.mark.parametrize("reference", ["old/notes.bak", "old.bak/"])
def test_what_a_workflow_names_exactly_counts(home, reference):
    path = f"workspaces/guide/{reference}{'notes.md' * reference.endswith('/')}"
    home.write(path, "The first notes.")
    home.edit(FLOW, "reads: [brief.md]", f"reads: [brief.md, {reference}]")
    home.run("--milestone", "m1")
    home.write(path, "The second notes.")
    assert home.run("--milestone", "m1") == ["lister"] and "The second notes." in home.sent[0].text


def test_stored_work_that_counted_clutter_stays_current_and_signed(home, without_the_rule):
    for folder in ("sources", "pages"):
        litter(home, folder, ["desktop.ini", "#a.md#", "a.md.bak", "node_modules/a.md"])
    signed(home)
    assert "pages/desktop.ini" in home.verdicts("guide/whole-review")[-1]["digests"]["judged"]
    without_the_rule.undo()
    assert home.run() == [] and "Kept" not in home.out
    (home.root / "workspaces/guide/sources/desktop.ini").unlink()
    assert home.run() == [] and home.gate("guide/whole-review")["status"] == "approved"
    assert home.gate(P1)["status"] == "passed"
    (home.root / "workspaces/guide/sources/knots.md").unlink()
    assert home.run() == ["lister"]


def test_a_stored_item_that_was_clutter_is_retired_and_the_signature_stays(home, without_the_rule):
    step = '{step: s, each: "in/*", agent: scribe, reads: "{{ item.path }}", writes: "out/{{ item.id }}.md"}'
    home.write(FLOW, f"milestones: {{m1: [{step}, {{gate: whole-review, judges: out/, human: always}}]}}")
    litter(home, "in", ["a.md", "b.md", "desktop.ini"])
    home.run(exits=3)
    home.agents("approve", "guide/whole-review")
    without_the_rule.undo()
    assert home.run() == [] and not (home.root / "workspaces/guide/out/desktop.md").exists()
    (home.root / "workspaces/guide/in/b.md").unlink()
    assert home.run(exits=3) == ["editor"]


def test_a_stored_folder_that_counted_its_dependencies_stays_judged(home, without_the_rule):
    made = "mkdir node_modules dist; echo dist > .gitignore; echo x | tee index.html node_modules/a.js dist/a.js"
    assert len(make_site(home, made)) == 3
    without_the_rule.undo()
    assert home.run() == []


def test_dependencies_are_neither_judged_nor_kept(home):
    made = "mkdir -p node_modules src/__pycache__ tools/bin; touch tools/pyvenv.cfg"
    made += "; ln -s /bin/sh tools/bin/python; echo page > index.html"
    made += "; echo bulk | tee node_modules/a.js src/__pycache__/a.pyc tools/bin/pip"
    assert make_site(home, made) == ["site/index.html"]
    assert "bulk" not in home.asked("editor")[0].text and "bulk\n" not in home.history()
    assert "node_modules" not in home.read("workspaces/guide.record.jsonl")
    assert (home.root / "workspaces/guide/site/tools/bin/python").is_symlink()


@pytest.mark.parametrize(
    ("more", "judges", "judged"),
    [
        ("echo x > main.js", "site/", ["site/dist/index.html", "site/main.js"]),
        ("echo dist/ > .gitignore; echo x > README.md", "site/", ["site/README.md", "site/dist/index.html"]),
        ("echo dist/ > .gitignore", "site/", ["site/dist/index.html"]),
        ("echo dist/ > .gitignore; echo x > main.js", "site/dist/", ["site/dist/index.html"]),
    ],
)
def test_a_dist_that_is_the_product_is_judged(home, more, judges, judged):
    assert make_site(home, f"mkdir dist; echo a | tee dist/index.html; {more}", judges) == judged
    assert home.run() == []
    home.write("workspaces/guide/site/dist/index.html", "Mine.")
    assert home.run() == ["editor"]


def test_the_judge_is_told_which_folders_were_left_out(home):
    made = "mkdir node_modules dist .out; touch node_modules/a.js dist/CACHEDIR.TAG .out/a.html; echo x > README.md"
    assert make_site(home, made) == ["site/README.md"]
    assert "site/.out/, site/dist/, site/node_modules/." in home.asked("editor")[0].text


def test_a_backups_name_hides_a_persons_file_but_not_a_writers(home):
    made = "mkdir v.old; echo x | tee calc.asd index.html main.bak.js v.old/a.js"
    assert make_site(home, made) == ["site/calc.asd", "site/index.html", "site/main.bak.js", "site/v.old/a.js"]
    assert "not shown" not in home.asked("editor")[0].text
    litter(home, "site")
    assert home.run() == []
    home.write("workspaces/guide/site/main.bak.js", "Mine.")
    assert home.run() == ["editor"] and "Left here" not in home.sent[0].text


def test_a_gitignore_among_the_sources_hides_none(home):
    home.write("workspaces/guide/sources/.gitignore", "*\n")
    signed(home)
    assert "A bowline." in home.asked("lister")[0].text
