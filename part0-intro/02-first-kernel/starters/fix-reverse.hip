#include <hip/hip_runtime.h>

// Should write the n elements of in to out, last first. It has three bugs.
__global__ void reverse(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) out[i] = in[n - i];
}

extern "C" void solve(const float* in, float* out, int n) {
  int threads = 256;
  int blocks = (n + threads - 1) / threads;
  reverse<<<threads, blocks>>>(in, out, n);
}
