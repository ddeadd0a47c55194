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

__global__ void layernorm(const float* x, float* out, int cols, float eps) {
  // This block's row: its mean, then its variance, then the outputs.
}

extern "C" void solve(const float* x, float* out, int rows, int cols, float eps) {
  layernorm<<<rows, THREADS>>>(x, out, cols, eps);
}
