"""The pages on which a person adds, removes and moves the parts of the work."""

from flask import Blueprint

blueprint = Blueprint("structure", __name__)
