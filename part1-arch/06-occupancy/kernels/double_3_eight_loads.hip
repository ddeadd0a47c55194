// Still an eighth of the waves, but a thread starts eight loads before it uses the first.
// Registers hold what the missing waves would have held.
#include "multiprocessors.h"

constexpr int LOADS = 8;

__global__ void double_eight(const float* in, float* out, int n) {
  int threads = gridDim.x * THREADS;
  int i = blockIdx.x * THREADS + threadIdx.x;
  for (; i + (LOADS - 1) * threads < n; i += LOADS * threads) {
    float held[LOADS];
#pragma unroll
    for (int k = 0; k < LOADS; k++) held[k] = in[i + k * threads];
#pragma unroll
    for (int k = 0; k < LOADS; k++) out[i + k * threads] = 2.0f * held[k];
  }
  for (; i < n; i += threads) out[i] = 2.0f * in[i];
}

extern "C" void solve(const float* in, float* out, int n) {
  double_eight<<<multiprocessors(), THREADS>>>(in, out, n);
}
