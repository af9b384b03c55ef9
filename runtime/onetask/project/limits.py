"""What input is refused as too large. docs/limits.md lists these, and a test holds it to them."""

FILE_BYTES = 10_000_000
YAML_DEPTH = 50
YAML_ALIASES = 1_000
YAML_VALUES = 200_000  # counted with every alias expanded
LIST_ITEMS = 10_000
EACH_ITEMS = 1_000
TOOL_RESULT_CHARACTERS = 100_000
PATTERN_SECONDS = 5
COMMAND_SECONDS = 300
