#include <hip/hip_runtime.h>

constexpr int THREADS = 256;
constexpr int RADIUS = 8;
constexpr int TILE = 1024;  // 4160 bytes of LDS, so the eight blocks that fill a CU fit with room to spare

// out[i] = in[i - 8] + ... + in[i + 8], with zeros beyond the ends.
__global__ void __launch_bounds__(THREADS) smooth(const float* in, float* out, int n) {
  __shared__ float tile[TILE + 2 * RADIUS];
  int first = blockIdx.x * TILE;
  for (int t = threadIdx.x; t < TILE + 2 * RADIUS; t += THREADS) {
    int i = first + t - RADIUS;
    tile[t] = i >= 0 && i < n ? in[i] : 0.0f;
  }
  __syncthreads();
  for (int t = threadIdx.x; t < TILE && first + t < n; t += THREADS) {
    float total = 0.0f;
    for (int k = 0; k <= 2 * RADIUS; k++) total += tile[t + k];
    out[first + t] = total;
  }
}

extern "C" void solve(const float* in, float* out, int n) {
  smooth<<<(n + TILE - 1) / TILE, THREADS>>>(in, out, n);
}
