"""What this machine has: GPUs, architectures and child processes. Standard library only."""
