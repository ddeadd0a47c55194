#include <hip/hip_runtime.h>

// in has `rows` rows of `cols` elements, and out has `cols` rows of `rows`.
__global__ void transpose(const float* in, float* out, int rows, int cols) {
  // Read a tile along its rows, wait, and write it along the rows of out.
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  // Launch a block for each tile.
}
