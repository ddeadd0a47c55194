// Sum, rung 1: every thread adds its element to the result with an atomic. Right, and as slow as a queue.
#include <hip/hip_runtime.h>

__global__ void sum(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(out, in[i]);
}

extern "C" void solve(const float* in, float* out, int n) {
  (void)hipMemsetAsync(out, 0, sizeof(float));
  if (n > 0) sum<<<(n - 1) / 256 + 1, 256>>>(in, out, n);
}
