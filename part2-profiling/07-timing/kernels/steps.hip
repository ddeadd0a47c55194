// Adds 1 to every element, `steps` times: with a launch for each step, or with one launch for them all.
#include <hip/hip_runtime.h>

__global__ void add_ones(float* x, int n, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float value = x[i];
  for (int step = 0; step < steps; ++step) value += 1.0f;
  x[i] = value;
}

extern "C" void separate(float* x, int n, int steps) {
  for (int step = 0; step < steps; ++step) add_ones<<<(n + 255) / 256, 256>>>(x, n, 1);
}

extern "C" void fused(float* x, int n, int steps) {
  add_ones<<<(n + 255) / 256, 256>>>(x, n, steps);
}
