"""Timing on a GPU, counting on the emulator, and the results of both."""
