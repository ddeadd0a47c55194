"""The wavefront emulator: C++ headers and a runtime, and the Python that builds with them and reads their report."""
