#include <hip/hip_runtime.h>

// A block for each row. Its lanes move along the row side by side.
__global__ void scale_rows(const float* in, const float* factors, float* out, int cols) {
  int row = blockIdx.x;
  float factor = factors[row];
  for (int col = threadIdx.x; col < cols; col += blockDim.x) out[row * cols + col] = factor * in[row * cols + col];
}

extern "C" void solve(const float* in, const float* factors, float* out, int rows, int cols) {
  scale_rows<<<rows, 256>>>(in, factors, out, cols);
}
