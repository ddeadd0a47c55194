#include <hip/hip_runtime.h>

constexpr int THREADS = 256;

__global__ void block_max(const float* in, float* out, int n) {
  __shared__ float partial[THREADS];
  int t = threadIdx.x;
  int i = blockIdx.x * THREADS + t;
  partial[t] = i < n ? in[i] : -INFINITY;  // the value that never wins
  __syncthreads();

  for (int half = THREADS / 2; half > 0; half /= 2) {
    if (t < half) partial[t] = fmaxf(partial[t], partial[t + half]);
    __syncthreads();  // outside the if: every thread must reach it
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

extern "C" void solve(const float* in, float* out, int n) {
  block_max<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, out, n);
}
