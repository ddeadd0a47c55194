"""CUDA to HIP: a real HIPify renames, and we find what renaming cannot mend. docs/porting.md lists the rules."""

from gpulab.porting.leftovers import Leftover
from gpulab.porting.porter import Port, port

__all__ = ["Leftover", "Port", "port"]
