"""Workflows: reading one (`load`), expanding it (`plan`), what comes next (`survey`, `routing`), and doing it."""
