"""What the tutor refuses to take on. docs/limits.md lists these for users."""

FILE_BYTES = 100_000_000
LAYERS = 64
WEIGHTS = 2_000_000
PATTERNS = 1_000_000
DATA_CELLS = 20_000_000
EPOCHS = 10_000_000
EXPRESSION_LENGTH = 2_000
NESTING = 50
