// The example variant. Yours differs: `gpulab variant my-reduction` states it.
#include <hip/hip_runtime.h>

constexpr int SCALE = 39, OFFSET = 2688, PADDING = 16, PERIOD = 11;
constexpr int THREADS = 128;
constexpr float NEUTRAL = INFINITY;

__device__ float combine(float a, float b) { return fminf(a, b); }

__global__ void reduce_rows(const float* in, float* out, int cols) {
  __shared__ float of_wave[THREADS / 32];
  const float* row = in + blockIdx.x * (cols + PADDING);
  float value = NEUTRAL;
  for (int col = threadIdx.x; col < cols; col += THREADS) {
    if (col % PERIOD != PERIOD - 1) value = combine(value, SCALE * row[col] - OFFSET);
  }
  for (int step = warpSize / 2; step > 0; step /= 2) value = combine(value, __shfl_down(value, step));
  if (threadIdx.x % warpSize == 0) of_wave[threadIdx.x / warpSize] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int wave = 1; wave < THREADS / warpSize; wave++) value = combine(value, of_wave[wave]);
    out[blockIdx.x] = value;
  }
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  reduce_rows<<<rows, THREADS>>>(in, out, cols);
}
