"""Confines the children of `run_child` while the code is somebody else's. docs/sandbox.md states the limits."""
