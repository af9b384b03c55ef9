"""The page on which a person edits a file."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from onetask.errors import BadInput, Problem
from onetask.project import limits
from onetask.project.content import DATA_ENDINGS, Content
from onetask.project.files import digest
from onetask.store.history import ChangedMeanwhile, Versions
from onetask.typeset.lint import markup_problems
from onetask.web import current_project, form_text, redirect_to, refusable, render
from onetask.web.editor import Editor
from onetask.web.findings import open_cards
from onetask.web.form_words import Fault
from onetask.web.forms import in_a_sentence
from onetask.web.language import _
from onetask.web.presenter import Presenter

blueprint = Blueprint("editing", __name__, url_prefix="/w/<name>")
blueprint.add_app_template_filter(in_a_sentence)


@blueprint.app_template_global()
def project_key() -> str:
    """Tell this project's drafts from those of another that is later served at the same address."""
    return digest(str(current_project().root))


@blueprint.app_template_global()
def faults_in(workspace: Presenter, path: str, problems: list[Problem]) -> list[Fault]:
    """Word what the checks find in a stored file as its form does, for a page that shows the file."""
    content = workspace.snapshot.files.get(path)
    if content is None or content.text is None or not problems:
        return [Fault(None, f"{workspace.reader.plainly(one.message).rstrip('.')}.") for one in problems]
    return Editor(workspace, path).words.faults(content, problems)


@blueprint.route("/edit/<path:path>", methods=["GET", "POST"])
def edit(name: str, path: str) -> ResponseReturnValue:
    """Edit a file: through a form if it holds data, and otherwise as text."""
    workspace, action = Presenter.open(name), form_text("do")
    editor, writer = Editor(workspace, path, request.method == "POST"), workspace.status.writer_of(path)
    focus, was_behind = editor.changed_field, editor.is_behind
    with refusable():
        focus = editor.form.act(action) or focus
        is_saving = action == "save" and not editor.form.has_untold_loss
        if was_behind and (is_saving or action == "restore"):
            editor.catch_up()
        if is_saving:
            return _save(workspace, editor, was_behind)
    # A member that was just added is not yet at fault for being empty.
    is_checked = request.method == "GET" or action in ("check", "save")
    return render(
        "edit.html",
        workspace=workspace,
        path=path,
        editor=editor,
        form=editor.form,
        words=editor.words,
        focus=None if editor.choices else focus,
        was_merged=was_behind and not editor.is_behind,
        after_saving=what_follows_saving(workspace, path),
        approvals=workspace.approvals_of(path),
        is_waiting=writer and not writer.unit.is_whole,
        faults=editor.faults() if is_checked else None,
        cards=open_cards(workspace, path=path),
        unanswered=workspace.snapshot.unanswered(path),
    )


@blueprint.route("/preview/<path:path>", methods=["QUERY"])
def preview(name: str, path: str) -> str:
    """Draw a form's typing as the file's view would.

    QUERY is HTTP's method for a question that has a body. Unlike a POST it changes nothing, so no save waits for it.
    """
    workspace = Presenter.open(name)
    editor = Editor(workspace, path, is_posted=True)
    _require_size(draft := editor.draft)
    problems = markup_problems(draft, workspace.snapshot.files.get) if path.endswith(DATA_ENDINGS) else []
    faults = editor.words.faults(draft, problems)
    return render_template("preview.html", workspace=workspace, draft=draft, faults=faults)


def _save(workspace: Presenter, editor: Editor, was_behind: bool) -> ResponseReturnValue:
    if editor.choices:
        raise ChangedMeanwhile(_("Nothing is saved yet. Choose below which version to keep, and then save again."))
    editor.form.mend_ids()
    draft, versions = editor.draft, Versions(workspace.snapshot.workspace, editor.content.path)
    if versions.now != editor.content:
        raise ChangedMeanwhile(_("Nothing is saved yet, since the file changed at that very moment. Save again."))
    _require_size(draft)
    is_changed = draft.digest != editor.content.digest
    said = {"merged": was_behind, "lapsed": is_changed and workspace.approvals_of(draft.path)}
    versions.save(draft.raw)
    if is_changed:
        workspace.decisions().settle(draft.path, request.form.getlist("settles"))
    workspace.publish()
    endpoint = "files.show" if all(map(editor.must_follow, editor.problems())) else ".edit"
    also = [word for word, holds in said.items() if holds]
    return redirect_to(endpoint, name=workspace.name, path=draft.path, done="save", also=also)


def _require_size(draft: Content) -> None:
    if len(draft.raw) > limits.FILE_BYTES:
        raise BadInput(
            _("That is more than a file's limit of %(size)s MB. Cut it down.", size=limits.FILE_BYTES // 10**6)
        )


def what_follows_saving(workspace: Presenter, path: str) -> str:
    """Say what a person's save has done besides, and whether the file will stay as they left it."""
    writer, also, said = workspace.status.writer_of(path), request.args.getlist("also"), []
    if "merged" in also:
        said.append(_("It had been changed elsewhere meanwhile, and your changes were merged with those."))
    for row in workspace.rows if "lapsed" in also else ():
        if path in row.unit.will_judge and workspace.lapsed_approval(row):
            said.append(_("Your approval at “%(review)s” has lapsed.", review=workspace.reader.of_row(row)))
    if workspace.snapshot.unanswered(path):
        said.append(_("A comment still waits, so its writer will revise your version."))
    elif writer and path in writer.unit.writes:
        said.append(_("The file is now yours, and is not rewritten unless you ask."))
    elif writer:
        said.append(
            _("Its writer works on this whole folder, and may still change it. Yours is kept among the versions.")
        )
    return " ".join(said)
