#include <hip/hip_runtime.h>

__global__ void sum(const float* in, float* out, int n) {
  // Each thread's own elements, then the wave, then the block, then one atomic.
}

// out points to one float on the device. It does not start at 0.
extern "C" void solve(const float* in, float* out, int n) {
}
