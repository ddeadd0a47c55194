#include <hip/hip_runtime.h>

constexpr int THREADS = 256, WINDOW = 16;

// in has n + WINDOW - 1 elements, and out has n.
__global__ void window_sums(const float* in, float* out, int n) {
  __shared__ float tile[THREADS + WINDOW - 1];
  int first = blockIdx.x * THREADS, t = threadIdx.x;
  for (int j = t; j < THREADS + WINDOW - 1; j += THREADS)
    if (first + j < n + WINDOW - 1) tile[j] = in[first + j];
  __syncthreads();
  if (first + t >= n) return;
  float total = 0;
  for (int k = 0; k < WINDOW; ++k) total += tile[t + k];
  out[first + t] = total;
}

extern "C" void solve(const float* in, float* out, int n) {
  window_sums<<<(n + THREADS - 1) / THREADS, THREADS>>>(in, out, n);
}
