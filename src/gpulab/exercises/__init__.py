"""Exercises: what a chapter declares, the learner's answers, and the checker that judges them."""
