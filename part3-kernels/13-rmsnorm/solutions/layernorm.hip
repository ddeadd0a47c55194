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
  x += size_t(blockIdx.x) * cols;
  out += size_t(blockIdx.x) * cols;

  float total = 0;
  for (int col = threadIdx.x; col < cols; col += THREADS) total += x[col];
  float mean = block_sum(total) / cols;
  __syncthreads();  // every wave has read the first sums before any wave overwrites them

  float squares = 0;
  for (int col = threadIdx.x; col < cols; col += THREADS) squares += (x[col] - mean) * (x[col] - mean);
  float variance = block_sum(squares) / cols;

  float scale = rsqrtf(variance + eps);
  for (int col = threadIdx.x; col < cols; col += THREADS) out[col] = (x[col] - mean) * scale;
}

extern "C" void solve(const float* x, float* out, int rows, int cols, float eps) {
  layernorm<<<rows, THREADS>>>(x, out, cols, eps);
}
