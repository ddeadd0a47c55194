// out = max(x + y, 0) * gate, in one pass: the values in between stay in a register.
#include <hip/hip_runtime.h>

__global__ void gated(const float* x, const float* y, const float* gate, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fmaxf(x[i] + y[i], 0.0f) * gate[i];
}

extern "C" void solve(const float* x, const float* y, const float* gate, float* out, int n) {
  gated<<<(n + 255) / 256, 256>>>(x, y, gate, out, n);
}
