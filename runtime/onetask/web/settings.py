"""The page on which a person gives their key and chooses a model."""

from flask import Blueprint

blueprint = Blueprint("settings", __name__)
