#include <hip/hip_runtime.h>

// Right already. A thread for each row seemed natural, since a row has one factor.
__global__ void scale_rows(const float* in, const float* factors, float* out, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float factor = factors[row];
  for (int col = 0; col < cols; ++col) out[row * cols + col] = factor * in[row * cols + col];
}

extern "C" void solve(const float* in, const float* factors, float* out, int rows, int cols) {
  scale_rows<<<(rows + 255) / 256, 256>>>(in, factors, out, rows, cols);
}
