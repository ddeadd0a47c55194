// Parsed once for each architecture, for the sources that begin by including hip_runtime.h.
#include <gpulab/prelude.h>
#include <hip/hip_runtime.h>
