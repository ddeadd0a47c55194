"""Lays out the course from an installed package, and updates a copy without losing the learner's work."""
