#include <hip/hip_runtime.h>

// out = max(x + y, 0) * gate. Right already, in three passes over memory.
__global__ void add(const float* x, const float* y, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = x[i] + y[i];
}

__global__ void relu(float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fmaxf(out[i], 0.0f);
}

__global__ void multiply(const float* gate, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] *= gate[i];
}

extern "C" void solve(const float* x, const float* y, const float* gate, float* out, int n) {
  int blocks = (n + 255) / 256;
  add<<<blocks, 256>>>(x, y, out, n);
  relu<<<blocks, 256>>>(out, n);
  multiply<<<blocks, 256>>>(gate, out, n);
}
