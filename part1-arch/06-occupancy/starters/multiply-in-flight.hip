#include <hip/hip_runtime.h>

__global__ void multiply(const float* a, const float* b, float* out, int n) {
  // Load several elements of a and b into registers, and only then multiply and store them.
}

extern "C" void solve(const float* a, const float* b, float* out, int n) {
  // Launch it.
}
