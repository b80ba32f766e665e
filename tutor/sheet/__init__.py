"""A presentation as a spreadsheet: each step is a named cell with a formula over earlier cells."""
