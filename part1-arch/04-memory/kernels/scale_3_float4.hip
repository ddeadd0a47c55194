// Scale a matrix, version 3: the rows lie end to end, so treat them as one array and take four floats a thread.
// The same cache lines move, in a quarter as many instructions.
#include <hip/hip_runtime.h>

#include <cstdint>

__global__ void scale(const float* in, float* out, size_t n, bool aligned) {
  size_t first = 4 * (size_t(blockIdx.x) * blockDim.x + threadIdx.x);
  if (aligned && first + 4 <= n) {
    float4 v = *reinterpret_cast<const float4*>(in + first);
    *reinterpret_cast<float4*>(out + first) = 2.0f * v;
  } else {
    for (size_t i = first; i < first + 4 && i < n; ++i) out[i] = 2 * in[i];
  }
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  size_t n = size_t(rows) * cols;
  bool aligned = uintptr_t(in) % 16 == 0 && uintptr_t(out) % 16 == 0;
  scale<<<(n + 1023) / 1024, 256>>>(in, out, n, aligned);
}
