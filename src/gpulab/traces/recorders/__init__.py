"""How `profile` records a program on each target."""
