# ruff: noqa
# mypy: implicit-reexport=True
# TRANSITION
from onetask.cli.run import (
    WithWorkflow,
    draft_option,
    keep_option,
    own_flags,
    source_option,
    split_options,
    take_consent,
)
from onetask.cli.shared import ask_consent, consent_in, consent_options, give_consent, jobs_option, patience_option
