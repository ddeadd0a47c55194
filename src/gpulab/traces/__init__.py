"""Profiler files: reading them into one table, recording them, and saying what they show."""
