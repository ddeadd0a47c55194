// Vector add, rung 1: one thread for each element.
#include <hip/hip_runtime.h>

__global__ void add(const float* a, const float* b, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i];
}

extern "C" void solve(const float* a, const float* b, float* out, int n) {
  if (n <= 0) return;
  int threads = 256;
  int blocks = (n - 1) / threads + 1;  // n / threads, rounded up
  add<<<blocks, threads>>>(a, b, out, n);
}
