"""Build, load and run HIP code on any target."""
