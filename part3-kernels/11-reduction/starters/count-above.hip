#include <hip/hip_runtime.h>

__global__ void count_above(const float* in, float threshold, int* count, int n) {
  // Add 1 to *count for each element that is greater than the threshold.
}

// count points to one int on the device. It does not start at 0.
extern "C" void solve(const float* in, float threshold, int* count, int n) {
  count_above<<<(n + 255) / 256, 256>>>(in, threshold, count, n);
}
