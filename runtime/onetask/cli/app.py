from onetask.cli import agents as agents  # TRANSITION
