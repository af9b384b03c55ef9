"""The pages on which a person renames, copies, archives and restores a workspace."""

from flask import Blueprint

blueprint = Blueprint("archive", __name__)
