"""Says in a teacher's words what the engine says in its own: states, their reasons, lists and money."""

from collections.abc import Sequence

from onetask.api import Move, Row, Rule
from onetask.errors import Problem
from onetask.project import SOURCES
from onetask.store.lines import MODEL
from onetask.views.reader import Reader
from onetask.web.language import N_, _, ngettext

_MOST_NAMED = 3
# The word on a badge, by the name that its style goes by.
_BADGES = {
    "needs you": N_("needs you"),
    "at work": N_("at work"),
    "later": N_("later"),
    "may change": N_("may change"),
    "stale": N_("out of date"),
    "carried": N_("unaffected"),
    "done": N_("done"),
    "passed": N_("passed"),
    "approved": N_("approved"),
    "open": N_("unfinished"),
    "to write": N_("to write"),
    "to check": N_("to check"),
    "to review": N_("to review"),
    "to revise": N_("to revise"),
    "to put away": N_("to put away"),
    "stopped": N_("stopped"),
    "not begun": N_("not begun"),
    "cannot open": N_("cannot open"),
    "check": N_("check"),
    "changed": N_("changed"),
    "new": N_("new"),
    "removed": N_("removed"),
    "left out": N_("left out"),
    "proposed": N_("proposed"),
    "accepted": N_("accepted"),
    "declined": N_("declined"),
    "follows": N_("follows"),
}
_JOBS = {
    Move.WRITE: "to write",
    Move.CHECK: "to check",
    Move.JUDGE: "to review",
    Move.SEND_BACK: "to revise",
    Move.GO_BACK: "to revise",
    Move.TRIAGE: "may change",
    Move.DONE: "to put away",
}
# A rule that is not here needs no explaining, or has words that depend on the row.
_REASONS = {
    Rule.INTERRUPTED: N_("Its writing was cut off, and goes on at the next run."),
    Rule.RETRY: N_("The model's last try could not be used, so it tries again."),
    Rule.NO_REPLY: N_("None of the model's tries could be used. Comment on it to have it try again."),
    Rule.REDO: N_("It is to be written afresh."),
    Rule.ADOPT: N_("Your own text is kept, and gets the details that the rest of the work needs."),
    Rule.COMMENTED: N_("A comment waits for its writer."),
    Rule.NEW: N_("It is not written yet."),
    Rule.FEEDBACK: N_("A review has sent it back to its writer."),
    Rule.PROTECTED: N_("It fails a check. You edited or approved it, so it is for you to mend."),
    Rule.FIX: N_("It fails a check, and its writer is to mend that."),
    Rule.UNCLEAN: N_("One of its files fails a check."),
    Rule.REJECTED: N_("You sent it back, and it has not changed. Comment again, edit it, or approve it."),
    Rule.RETURNING: N_("It goes back to the version that scored best."),
    Rule.BEST: N_("It goes back to the version that scored best."),
    Rule.UNSTABLE: N_("Something keeps changing its files while they are reviewed."),
    Rule.UNJUDGED: N_("It is not reviewed yet."),
    Rule.ANSWERED: N_("The reviewer is to look again, after what you said."),
    Rule.JUDGE_ERROR: N_("The reviewer gave no usable review. Leave it a note to have it try again."),
    Rule.ESCALATED: N_("The reviewer asks for your decision."),
    Rule.LAST_PASS: N_("It passed, and its small faults are to be mended."),
    Rule.SIGN_OFF: N_("It passed its review, and waits for your signature."),
    Rule.REPEATED: N_("Its files are the same as at an earlier review."),
    Rule.UNCHANGED: N_("It did not pass, and its writer changed nothing."),
    Rule.PLATEAU_FAILS: N_("It did not pass, and its scores have stopped rising."),
    Rule.PLATEAU_PAUSES: N_("It did not pass, and its scores have stopped rising."),
    Rule.FAILED: N_("It did not pass, and has had all its tries."),
    Rule.LOOPING: N_("It has gone back to its writers many times, and still does not pass."),
    Rule.REPORTED: N_("It falls short, but this was only a draft."),
    Rule.MEND_OTHERS: N_("It did not pass, and goes back to its writers."),
    Rule.REVISE: N_("It did not pass, and goes back to its writers."),
}
_REASONS_WITH_FILES = {
    Rule.OUTDATED_SOURCE: N_("It is made from %(files)s, which you edited or approved, and which may be out of date."),
    Rule.BLOCKED: N_("The last review faulted %(files)s, which cannot be sent back and is unchanged."),
    Rule.UPSTREAM: N_("The review found a fault in %(files)s, which was made earlier. Edit it, or comment on it."),
    Rule.UNTOUCHABLE: N_("It did not pass, and only you can have %(files)s changed. Edit it, or comment on it."),
}


def badge_word(state: str) -> str:
    return _(_BADGES[state]) if state in _BADGES else state


def state_of(row: Row) -> str:
    """Return the state of a row that neither waits for a person nor is at work."""
    if row.waits_for and (not row.done_before or row.move in (Move.PAUSE, Move.FAIL) or row.unit.is_list):
        return "later"
    if row.job:
        return _JOBS[row.move]
    if row.stale_files:
        return "stale"
    return "carried" if row.carried is not None and row.move is not Move.APPROVED else row.move.value


def reason_for(row: Row, reader: Reader) -> str:
    """Say why a row stands where it does, or nothing if that is plain."""
    changed = inputs_in_words(row.changed, reader)
    if row.is_broken:
        return "\n".join(_mistake(one, reader) for one in row.unit.problems) or reader.plainly(row.reason)
    if row.rule in _REASONS_WITH_FILES:
        return _(_REASONS_WITH_FILES[row.rule], files=listed(list(map(reader.title, row.blamed))))
    if row.rule is Rule.USED_UP:
        return _(_REASONS[Rule.FAILED]) if row.verdict else _("It still fails a check, and has had all its tries.")
    if row.rule is Rule.UNTRIAGED and changed:
        return _("There is a change to %(changed)s. The next run finds out whether that affects it.", changed=changed)
    if row.rule in (Rule.STALE, Rule.UNJUDGED) and changed:
        return _("There is a change to %(changed)s.", changed=changed)
    if row.stale_files and not row.job:
        return _("There is a change to %(changed)s. It is kept, since you edited or approved it.", changed=changed)
    if row.is_waived and row.move is Move.DONE:
        return _("It fails a check, and you let it stand.")
    return _(_REASONS[row.rule]) if row.rule in _REASONS else _caveats(row)


def _mistake(problem: Problem | str, reader: Reader) -> str:
    """Say what keeps a step from starting. If that lies in the work itself, the prompt that met it is no concern."""
    if isinstance(problem, str) or problem.file.startswith("prompts/"):
        return reader.plainly(str(problem))
    names = {"file": reader.title(problem.file), "mistake": reader.plainly(problem.message)}
    return _("“%(file)s” must be mended first: %(mistake)s.", **names)


def _caveats(row: Row) -> str:
    """Say what a person should know of a review, even though it passed."""
    verdict, said = row.verdict if row.move is Move.PASSED else None, []
    if verdict and (majors := sum(finding.severity == "major" for finding in verdict.findings)):
        said.append(ngettext("It has %(num)s major finding.", "It has %(num)s major findings.", majors))
    if verdict and verdict.since:
        said.append(_("The last review was only of what had changed."))
    if verdict and (verdict.shortened or verdict.unseen):
        said.append(_("The reviewer did not read all of it."))
    return " ".join(said)


def inputs_in_words(labels: Sequence[str], reader: Reader) -> str:
    """Name what some work is made from: files, and also its model, prompt, task and schema."""

    def name(path: str) -> str:
        if path == MODEL:
            return _("the model")
        return _("its instructions") if path.startswith(("prompts/", "the ")) else _quoted(reader.title(path))

    return _joined([name(label.partition("#")[0]) for label in labels])


def listed(titles: Sequence[str]) -> str:
    """Quote the first few of these titles, and say how many more there are."""
    return _joined(list(map(_quoted, titles)))


def _quoted(title: str) -> str:
    return _("“%(title)s”", title=title.removeprefix(SOURCES))


def _joined(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    named, more = ", ".join(names[:_MOST_NAMED]), len(names) - _MOST_NAMED
    return _("%(named)s and %(more)s more", named=named, more=more) if more > 0 else named


def dollars(usd: float | None) -> str:
    """Return an amount of money, to the cent."""
    if usd is None:
        return _("an unknown amount")
    amount = f"{usd:,.2f}"
    return _("under $0.01") if 0 < usd < 0.005 else _("$%(amount)s", amount=amount)
