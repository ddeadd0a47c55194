// The example variant. Yours differs: `gpulab variant my-formula` states it.
#include <hip/hip_runtime.h>

constexpr int SCALE = 469, OFFSET = 598, PERIOD = 11;

__global__ void formula(const float* x, const float* y, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float a = x[i / 2], b = y[i];
  bool blank = i % PERIOD == PERIOD - 1;
  out[i] = blank ? 0 : SCALE * (a * b) + OFFSET;
}

extern "C" void solve(const float* x, const float* y, float* out, int n) {
  formula<<<(n + 255) / 256, 256>>>(x, y, out, n);
}
