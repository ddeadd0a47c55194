#include <hip/hip_runtime.h>

// Delete this comment to begin.
__global__ void copy(const float* from, float* out, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) *reinterpret_cast<float4*>(out + i) = *reinterpret_cast<const float4*>(from + i);
}

extern "C" void solve(const float* in, float* out, int first, int n) {
  int threads = n / 4;
  copy<<<(threads + 255) / 256, 256>>>(in + first, out, n);
}
