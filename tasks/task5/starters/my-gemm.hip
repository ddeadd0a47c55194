#include <hip/hip_runtime.h>

// Your kernel goes here.

extern "C" void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  // Launch it here.
}
