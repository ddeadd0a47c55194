#include <hip/hip_runtime.h>

// One load takes the whole pixel, and each of the four stores runs along a plane.
__global__ void split(const float* pixels, float* planes, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 pixel = reinterpret_cast<const float4*>(pixels)[i];
  planes[i] = pixel.x;
  planes[n + i] = pixel.y;
  planes[2 * n + i] = pixel.z;
  planes[3 * n + i] = pixel.w;
}

extern "C" void solve(const float* pixels, float* planes, int n) {
  split<<<(n + 255) / 256, 256>>>(pixels, planes, n);
}
