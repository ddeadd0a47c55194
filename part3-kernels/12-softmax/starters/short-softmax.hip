#include <hip/hip_runtime.h>

#include <cmath>

// Right already, and far over its budget.
__global__ void softmax(const float* in, float* out, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  in += size_t(row) * cols;
  out += size_t(row) * cols;

  float row_max = -INFINITY, total = 0;
  for (int col = 0; col < cols; ++col) row_max = fmaxf(row_max, in[col]);
  for (int col = 0; col < cols; ++col) total += expf(in[col] - row_max);
  for (int col = 0; col < cols; ++col) out[col] = expf(in[col] - row_max) / total;
}

// cols is at most 128.
extern "C" void solve(const float* in, float* out, int rows, int cols) {
  softmax<<<(rows + 63) / 64, 64>>>(in, out, rows, cols);
}
