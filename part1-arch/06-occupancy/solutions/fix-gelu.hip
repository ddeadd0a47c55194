#include <hip/hip_runtime.h>

__global__ void gelu(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i];
  float inner = 0.7978845608f * (x + 0.044715f * x * x * x);
  out[i] = 0.5f * x * (1.0f + tanhf(inner));
}

extern "C" void solve(const float* in, float* out, int n) { gelu<<<(n + 255) / 256, 256>>>(in, out, n); }
