#include <hip/hip_runtime.h>

constexpr int THREADS = 256;

// out[b] is the largest of the elements 256 * b to 256 * b + 255. The last block may have fewer.
__global__ void block_max(const float* in, float* out, int n) {
  __shared__ float partial[THREADS];
  // Load, then fold with fmaxf, then let one thread store the result.
}

extern "C" void solve(const float* in, float* out, int n) {
  block_max<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, out, n);
}
