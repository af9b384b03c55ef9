"""Workflows: their types (`spec`), and reading (`load`), expanding (`expand`) and validating (`validate`) them."""
