#include <hip/hip_runtime.h>

__global__ void copy(const float* from, float* out, int n, bool aligned) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (aligned && i + 4 <= n) {
    *reinterpret_cast<float4*>(out + i) = *reinterpret_cast<const float4*>(from + i);
  } else {
    for (int j = i; j < i + 4 && j < n; ++j) out[j] = from[j];
  }
}

extern "C" void solve(const float* in, float* out, int first, int n) {
  int threads = (n + 3) / 4;
  copy<<<(threads + 255) / 256, 256>>>(in + first, out, n, first % 4 == 0);
}
