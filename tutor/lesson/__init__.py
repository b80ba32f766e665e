"""The validated, immutable lesson, its file, and the readers of data."""
