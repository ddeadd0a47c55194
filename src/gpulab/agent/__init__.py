"""The optimisation loop: propose, check, measure, keep or reject. docs/optimize.md describes it."""
