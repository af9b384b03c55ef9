"""Measurements of onetask and its peers. They use the stand-in for the API and the scripted course in tests/support."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
