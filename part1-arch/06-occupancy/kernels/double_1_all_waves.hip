// out = 2 * in, with every wave slot filled. Each thread has one 4-byte load in flight at a time.
#include "multiprocessors.h"

__global__ void double_each(const float* in, float* out, int n) {
  int threads = gridDim.x * THREADS;
#pragma unroll 1
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += threads) out[i] = 2.0f * in[i];
}

extern "C" void solve(const float* in, float* out, int n) {
  double_each<<<8 * multiprocessors(), THREADS>>>(in, out, n);
}
