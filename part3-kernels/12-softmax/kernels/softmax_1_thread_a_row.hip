// Softmax, rung 1: one thread takes a whole row, in three passes. Subtracting the maximum keeps expf from overflowing.
#include <hip/hip_runtime.h>

#include <cmath>

constexpr int THREADS = 64;

__global__ void softmax(const float* in, float* out, int rows, int cols) {
  size_t row = size_t(blockIdx.x) * THREADS + threadIdx.x;
  if (row >= size_t(rows)) return;
  in += row * cols;
  out += row * cols;

  float row_max = -INFINITY;
  for (int col = 0; col < cols; ++col) row_max = fmaxf(row_max, in[col]);

  float total = 0;
  for (int col = 0; col < cols; ++col) total += expf(in[col] - row_max);

  float scale = 1 / total;
  for (int col = 0; col < cols; ++col) out[col] = expf(in[col] - row_max) * scale;
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  if (rows > 0) softmax<<<(rows - 1) / THREADS + 1, THREADS>>>(in, out, rows, cols);
}
