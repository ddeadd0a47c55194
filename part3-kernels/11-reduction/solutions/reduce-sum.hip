#include <hip/hip_runtime.h>

constexpr int THREADS = 256;

__device__ float wave_sum(float value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) value += __shfl_down(value, offset);
  return value;
}

__global__ void sum(const float* in, float* out, int n) {
  __shared__ float wave_sums[THREADS / 32];
  int lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize;

  float total = 0;
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) total += in[i];

  total = wave_sum(total);
  if (lane == 0) wave_sums[wave] = total;
  __syncthreads();

  if (wave == 0) {
    total = wave_sum(lane < THREADS / warpSize ? wave_sums[lane] : 0.0f);
    if (lane == 0) atomicAdd(out, total);
  }
}

extern "C" void solve(const float* in, float* out, int n) {
  (void)hipMemsetAsync(out, 0, sizeof(float));
  int per_block = THREADS * 32;
  sum<<<(n + per_block - 1) / per_block, THREADS>>>(in, out, n);
}
