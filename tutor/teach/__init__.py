"""Marking, mistakes, diagnoses and variants."""
