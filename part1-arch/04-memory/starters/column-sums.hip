#include <hip/hip_runtime.h>

__global__ void column_sums(const float* in, float* out, int rows, int cols) {
  // out[col] is the sum of that column. Which elements should the lanes of a wave read at the same moment?
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  // Launch it.
}
