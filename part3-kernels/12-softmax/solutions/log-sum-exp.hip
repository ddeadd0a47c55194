#include <hip/hip_runtime.h>

#include <cmath>

__global__ void log_sum_exp(const float* in, float* out, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  in += size_t(row) * cols;

  float row_max = -INFINITY;
  for (int col = 0; col < cols; ++col) row_max = fmaxf(row_max, in[col]);

  float total = 0;
  for (int col = 0; col < cols; ++col) total += expf(in[col] - row_max);
  out[row] = row_max + logf(total);
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  log_sum_exp<<<(rows + 63) / 64, 64>>>(in, out, rows, cols);
}
