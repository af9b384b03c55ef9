"""What input is refused as too large. docs/limits.md lists these, and a test holds it to them."""

FILE_BYTES = 10_000_000
UNPACKED_BYTES = 100_000_000  # of a Word file
SOURCE_CHARACTERS = 80_000  # in all supporting files. More is only warned of
UPLOAD_BYTES = 50_000_000  # in one request to the page
YAML_DEPTH = 50
YAML_ALIASES = 1_000
YAML_VALUES = 200_000  # counted with every alias expanded
LIST_ITEMS = 10_000
EACH_ITEMS = 1_000
TOOL_RESULT_CHARACTERS = 100_000
PATTERN_SECONDS = 5
COMMAND_SECONDS = 300
BASH_SECONDS = 120  # unless the agent asks for more
LONGEST_BASH_SECONDS = 600
BASH_OUTPUT_BYTES = 30_000
BACKGROUND_COMMANDS = 16
SERVER_START_SECONDS = 60
SERVER_CALL_SECONDS = 600
IMAGE_PIXELS = 1_568  # on the longer side
IMAGE_BYTES = 1_000_000
SUBAGENT_DEPTH = 3
SUBAGENTS = 50
SUBAGENT_DOLLARS = 20  # where no budget is set
