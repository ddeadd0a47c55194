#include <hip/hip_runtime.h>

constexpr int THREADS = 256;

// Every thread must call it, and every thread gets the sum.
__device__ float block_sum(float value) {
  __shared__ float sums[THREADS / 32];
  for (int mask = warpSize / 2; mask > 0; mask /= 2) value += __shfl_xor(value, mask);
  if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = value;
  __syncthreads();
  float total = 0;
  for (int wave = 0; wave < THREADS / warpSize; ++wave) total += sums[wave];
  return total;
}

__global__ void rmsnorm(const float* x, const float* w, float* out, int cols, float eps) {
  // This block's row: the sum of its squares, then the scale, then the outputs.
}

extern "C" void solve(const float* x, const float* w, float* out, int rows, int cols, float eps) {
  rmsnorm<<<rows, THREADS>>>(x, w, out, cols, eps);
}
