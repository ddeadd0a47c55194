#include <hip/hip_runtime.h>

__global__ void add(const float* a, const float* b, float* out, int n) {
  // Work out this thread's element. If it exists, add it.
}

// a, b and out are device pointers to n floats each.
extern "C" void solve(const float* a, const float* b, float* out, int n) {
  // Launch add with enough blocks of 256 threads to cover n.
}
