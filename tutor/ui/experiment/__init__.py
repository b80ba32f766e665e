"""The Experiment screen."""
