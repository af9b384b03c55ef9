"""The pages on which a person adds, removes and moves the parts of the work."""

from flask import Blueprint

from onetask.views.lists import unused_id

__all__ = ["blueprint", "unused_id"]

blueprint = Blueprint("structure", __name__)
