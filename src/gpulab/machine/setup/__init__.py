"""What activate-rocm.sh runs. Nothing is installed yet, so this and all that it imports use the standard
library only, and must run on the system's Python, from 3.8 on."""
