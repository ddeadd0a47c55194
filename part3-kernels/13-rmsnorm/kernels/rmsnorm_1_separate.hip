// RMSNorm, rung 1: two kernels, as torch would run them. One adds the residual, and the other normalises the sum.
#include "../../12-softmax/kernels/block_reduce.h"

constexpr int THREADS = 256;

__global__ void add(const float* x, const float* r, float* h, size_t cols) {
  size_t start = blockIdx.x * cols;
  for (size_t col = threadIdx.x; col < cols; col += THREADS) h[start + col] = x[start + col] + r[start + col];
}

__global__ void rmsnorm(const float* h, const float* w, float* out, size_t cols, float eps) {
  size_t start = blockIdx.x * cols;

  float squares = 0;
  for (size_t col = threadIdx.x; col < cols; col += THREADS) {
    float value = h[start + col];
    squares += value * value;
  }
  float scale = rsqrtf(block_sum(squares) / cols + eps);

  for (size_t col = threadIdx.x; col < cols; col += THREADS) out[start + col] = h[start + col] * scale * w[col];
}

extern "C" void solve(const float* x, const float* r, const float* w, float* h, float* out, int rows, int cols,
                      float eps) {
  if (rows <= 0) return;
  add<<<rows, THREADS>>>(x, r, h, cols);
  rmsnorm<<<rows, THREADS>>>(h, w, out, cols, eps);
}
