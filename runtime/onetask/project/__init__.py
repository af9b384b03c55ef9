"""A project on disk: where things are, and how its files are read and written."""
