// Sum, rung 4: each thread first adds up many elements alone, which needs no cooperation at all.
// The shuffles, the barrier and the atomic are then paid once for all of them.
#include "block_sum.h"

constexpr int EACH = 32;  // elements a thread

__global__ void sum(const float* in, float* out, int n) {
  float total = 0;
  size_t stride = gridDim.x * THREADS;
  for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < size_t(n); i += stride) total += in[i];

  total = block_sum(total);
  if (threadIdx.x == 0) atomicAdd(out, total);
}

extern "C" void solve(const float* in, float* out, int n) {
  (void)hipMemsetAsync(out, 0, sizeof(float));
  if (n > 0) sum<<<(n - 1) / (THREADS * EACH) + 1, THREADS>>>(in, out, n);
}
