"""The engine: it works out what is out of date in a workspace, and runs those steps and gates."""
