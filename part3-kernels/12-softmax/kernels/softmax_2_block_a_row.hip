// Softmax, rung 2: a block shares each row, so that neighbouring lanes read neighbouring elements.
#include "block_reduce.h"

constexpr int THREADS = 256;

__global__ void softmax(const float* in, float* out, size_t cols) {
  in += blockIdx.x * cols;
  out += blockIdx.x * cols;

  float own_max = -INFINITY;
  for (size_t col = threadIdx.x; col < cols; col += THREADS) own_max = fmaxf(own_max, in[col]);
  float row_max = block_max(own_max);

  float total = 0;
  for (size_t col = threadIdx.x; col < cols; col += THREADS) total += expf(in[col] - row_max);
  float scale = 1 / block_sum(total);

  for (size_t col = threadIdx.x; col < cols; col += THREADS) out[col] = expf(in[col] - row_max) * scale;
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  if (rows > 0) softmax<<<rows, THREADS>>>(in, out, cols);
}
