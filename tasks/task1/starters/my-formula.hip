#include <hip/hip_runtime.h>

// Your kernel goes here.

extern "C" void solve(const float* x, const float* y, float* out, int n) {
  // Launch it here.
}
