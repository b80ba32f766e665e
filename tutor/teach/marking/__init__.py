"""Marking hand calculations from the writer's own numbers. docs/marking.md gives the rules."""
