// RMSNorm, rung 3: the arrays hold halves, which is half the bytes. All the arithmetic stays in float.
#include <hip/hip_fp16.h>

#include "../../12-softmax/kernels/block_reduce.h"

constexpr int THREADS = 256;

__global__ void add_rmsnorm(const __half* x, const __half* r, const __half* w, __half* h, __half* out, size_t cols,
                            float eps) {
  size_t start = blockIdx.x * cols;

  float squares = 0;
  for (size_t col = threadIdx.x; col < cols; col += THREADS) {
    __half sum = __float2half(__half2float(x[start + col]) + __half2float(r[start + col]));
    h[start + col] = sum;
    float value = __half2float(sum);  // normalise what was stored, as two separate kernels would
    squares += value * value;
  }
  float scale = rsqrtf(block_sum(squares) / cols + eps);

  for (size_t col = threadIdx.x; col < cols; col += THREADS) {
    out[start + col] = __float2half(__half2float(h[start + col]) * scale * __half2float(w[col]));
  }
}

extern "C" void solve(const __half* x, const __half* r, const __half* w, __half* h, __half* out, int rows, int cols,
                      float eps) {
  if (rows > 0) add_rmsnorm<<<rows, THREADS>>>(x, r, w, h, out, cols, eps);
}
