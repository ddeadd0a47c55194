#include <hip/hip_runtime.h>

// Right already, but each of the four loads touches all the cache lines of the wave's pixels.
__global__ void split(const float* pixels, float* planes, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  for (int channel = 0; channel < 4; ++channel) planes[channel * n + i] = pixels[4 * i + channel];
}

extern "C" void solve(const float* pixels, float* planes, int n) {
  split<<<(n + 255) / 256, 256>>>(pixels, planes, n);
}
