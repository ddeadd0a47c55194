#include <hip/hip_runtime.h>

__global__ void reverse(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[n - 1 - i];  // both indices run from 0 to n - 1
}

extern "C" void solve(const float* in, float* out, int n) {
  int threads = 256;
  int blocks = (n + threads - 1) / threads;
  reverse<<<blocks, threads>>>(in, out, n);  // blocks first
}
