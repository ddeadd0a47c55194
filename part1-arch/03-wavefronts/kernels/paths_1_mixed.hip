// Two paths, version 1: thread i takes element i, so every wave holds both kinds and runs both paths.
#include "two_paths.h"

__global__ void two_paths(const float* in, float* out, int n) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= n) return;
  if (i % 2 == 0) {
    out[i] = many_sines(in[i]);
  } else {
    out[i] = many_tanhs(in[i]);
  }
}

extern "C" void solve(const float* in, float* out, int n) {
  if (n > 0) two_paths<<<(n - 1) / THREADS + 1, THREADS>>>(in, out, n);
}
