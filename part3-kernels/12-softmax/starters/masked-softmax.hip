#include <hip/hip_runtime.h>

#include <cfloat>
#include <cmath>

constexpr int THREADS = 256;

__device__ float block_max(float value) {
  __shared__ float maxima[THREADS / 32];
  for (int mask = warpSize / 2; mask > 0; mask /= 2) value = fmaxf(value, __shfl_xor(value, mask));
  if (threadIdx.x % warpSize == 0) maxima[threadIdx.x / warpSize] = value;
  __syncthreads();
  for (int wave = 0; wave < THREADS / warpSize; ++wave) value = fmaxf(value, maxima[wave]);
  return value;
}

__device__ float block_sum(float value) {
  __shared__ float sums[THREADS / 32];
  for (int mask = warpSize / 2; mask > 0; mask /= 2) value += __shfl_xor(value, mask);
  if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = value;
  __syncthreads();
  float total = 0;
  for (int wave = 0; wave < THREADS / warpSize; ++wave) total += sums[wave];
  return total;
}

// It reads each row three times, and makes NaN of a row that is all -INFINITY.
__global__ void softmax(const float* in, float* out, int cols) {
  in += size_t(blockIdx.x) * cols;
  out += size_t(blockIdx.x) * cols;

  float row_max = -INFINITY;
  for (int col = threadIdx.x; col < cols; col += THREADS) row_max = fmaxf(row_max, in[col]);
  row_max = block_max(row_max);

  float total = 0;
  for (int col = threadIdx.x; col < cols; col += THREADS) total += expf(in[col] - row_max);
  total = block_sum(total);

  for (int col = threadIdx.x; col < cols; col += THREADS) out[col] = expf(in[col] - row_max) / total;
}

extern "C" void solve(const float* in, float* out, int rows, int cols) { softmax<<<rows, THREADS>>>(in, out, cols); }
