#include <hip/hip_runtime.h>

// Right already, and far over its budget.
__global__ void dot(const float* a, const float* b, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(out, a[i] * b[i]);
}

extern "C" void solve(const float* a, const float* b, float* out, int n) {
  (void)hipMemsetAsync(out, 0, sizeof(float));
  dot<<<(n + 255) / 256, 256>>>(a, b, out, n);
}
