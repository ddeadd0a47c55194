#include <hip/hip_runtime.h>

__global__ void scale_add(float alpha, const float* x, float* y, int n) {
  // y[i] = alpha * x[i] + y[i], for every i below n.
}

extern "C" void solve(float alpha, const float* x, float* y, int n) {
  scale_add<<<4, 256>>>(alpha, x, y, n);  // keep this launch
}
