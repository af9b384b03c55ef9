"""Rubrics, verdicts, gate files and comments."""

from onetask.review.comments import Comment, Comments
from onetask.review.gates import GateFiles
from onetask.review.rubric import Rubric
from onetask.review.series import Series
from onetask.review.verdict import Finding, Verdict

__all__ = ["Comment", "Comments", "Finding", "GateFiles", "Rubric", "Series", "Verdict"]
