// Reverses each run of 4096 floats through 16 KiB of LDS. The two kernels differ only in what they promise.
#include <hip/hip_runtime.h>

constexpr int TILE = 4096;

__device__ void reverse_tile(float* x) {
  __shared__ float tile[TILE];
  x += blockIdx.x * TILE;
  for (int t = threadIdx.x; t < TILE; t += blockDim.x) tile[t] = x[t];
  __syncthreads();
  for (int t = threadIdx.x; t < TILE; t += blockDim.x) x[t] = tile[TILE - 1 - t];
}

__global__ void no_promise(float* x) { reverse_tile(x); }

__global__ void __launch_bounds__(256) at_most_256(float* x) { reverse_tile(x); }
