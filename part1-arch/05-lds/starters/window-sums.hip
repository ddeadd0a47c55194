#include <hip/hip_runtime.h>

constexpr int THREADS = 256, WINDOW = 16;

// in has n + WINDOW - 1 elements, and out has n.
__global__ void window_sums(const float* in, float* out, int n) {
  __shared__ float tile[THREADS + WINDOW - 1];
  int first = blockIdx.x * THREADS, t = threadIdx.x;
  // Fill the tile from in[first] on, wait, then add up your window from the tile.
}

extern "C" void solve(const float* in, float* out, int n) {
  window_sums<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, out, n);
}
