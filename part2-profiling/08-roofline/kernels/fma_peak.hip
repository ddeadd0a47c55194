// As much arithmetic as a GPU can do: 2 * CHAINS * steps operations a thread, and one load and one store.
#include <hip/hip_runtime.h>

constexpr int CHAINS = 8;  // that do not wait for each other

__global__ void fma_peak(float* x, float a, float b, int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float chain[CHAINS];
  for (int c = 0; c < CHAINS; ++c) chain[c] = x[i] + c;
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int c = 0; c < CHAINS; ++c) chain[c] = fmaf(chain[c], a, b);
  }
  float total = 0;
  for (int c = 0; c < CHAINS; ++c) total += chain[c];
  x[i] = total / CHAINS;  // without this store, the compiler would drop all the work
}

extern "C" void solve(float* x, float a, float b, int steps, int n) {
  fma_peak<<<(n + 255) / 256, 256>>>(x, a, b, steps, n);
}
