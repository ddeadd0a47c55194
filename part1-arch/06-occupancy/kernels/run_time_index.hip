// Each thread counts the values of its column in 64 bins of its own. The data picks the bin, so the array cannot
// be registers: this kernel spills on purpose.
#include <hip/hip_runtime.h>

__global__ void count_values(const int* in, int* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  int bins[64] = {};
  for (int row = 0; row < rows; row++) {
    int bin = in[row * cols + col] & 63;
    bins[bin] += 1;
  }
  for (int bin = 0; bin < 64; bin++) out[bin * cols + col] = bins[bin];
}
