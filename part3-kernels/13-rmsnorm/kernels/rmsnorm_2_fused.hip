// RMSNorm, rung 2: one kernel. It squares each sum while it is still in a register, which saves a read of h.
#include "../../12-softmax/kernels/block_reduce.h"

constexpr int THREADS = 256;

__global__ void add_rmsnorm(const float* x, const float* r, const float* w, float* h, float* out, size_t cols,
                            float eps) {
  size_t start = blockIdx.x * cols;

  float squares = 0;
  for (size_t col = threadIdx.x; col < cols; col += THREADS) {
    float value = x[start + col] + r[start + col];
    h[start + col] = value;
    squares += value * value;
  }
  float scale = rsqrtf(block_sum(squares) / cols + eps);

  // Each thread reads back only what it wrote itself.
  for (size_t col = threadIdx.x; col < cols; col += THREADS) out[start + col] = h[start + col] * scale * w[col];
}

extern "C" void solve(const float* x, const float* r, const float* w, float* h, float* out, int rows, int cols,
                      float eps) {
  if (rows > 0) add_rmsnorm<<<rows, THREADS>>>(x, r, w, h, out, cols, eps);
}
