"""Backprop Tutor. The Python API is `tutor.api`; this file stays empty so that set-up needs no packages."""
