"""All that waits for a person, across workspaces."""

from __future__ import annotations

from flask import Blueprint, render_template

from onetask.errors import BadInput
from onetask.lab.evolve.ledger import Ledger
from onetask.lab.evolve.report import describe_stage
from onetask.project import LEDGER
from onetask.web.visit import Visit, project, runs

pages = Blueprint("inbox", __name__)


@pages.get("/")
def show() -> str:
    visits, broken = [], {}
    for name in project().workspace_names():
        try:
            visits.append(Visit(name))
        except BadInput as error:  # one broken workspace must not hide the others
            broken[name] = str(error)
    try:
        reviews = [(one, describe_stage(one)) for one in Ledger(project()).changes.values() if one.waits]
    except BadInput as error:
        reviews, broken[LEDGER] = [], str(error)
    return render_template("inbox.html", visits=visits, broken=broken, runs=runs(), reviews=reviews)
