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
  x += size_t(blockIdx.x) * cols;
  out += size_t(blockIdx.x) * cols;

  float squares = 0;
  for (int col = threadIdx.x; col < cols; col += THREADS) squares += x[col] * x[col];
  float scale = rsqrtf(block_sum(squares) / cols + eps);

  for (int col = threadIdx.x; col < cols; col += THREADS) out[col] = x[col] * scale * w[col];
}

extern "C" void solve(const float* x, const float* w, float* out, int rows, int cols, float eps) {
  rmsnorm<<<rows, THREADS>>>(x, w, out, cols, eps);
}
