"""The window: one observable document, and thin views of it."""
