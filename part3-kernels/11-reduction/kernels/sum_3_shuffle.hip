// Sum, rung 3: the tree runs in registers, by wave shuffles. One barrier is left of nine.
#include "block_sum.h"

__global__ void sum(const float* in, float* out, int n) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  float total = block_sum(i < n ? in[i] : 0.0f);
  if (threadIdx.x == 0) atomicAdd(out, total);
}

extern "C" void solve(const float* in, float* out, int n) {
  (void)hipMemsetAsync(out, 0, sizeof(float));
  if (n > 0) sum<<<(n - 1) / THREADS + 1, THREADS>>>(in, out, n);
}
