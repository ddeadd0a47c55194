#include <hip/hip_runtime.h>

#include <cmath>

__global__ void softmax(const float* in, float* out, int rows, int cols) {
  // The row's maximum, then the sum of the exponentials, then the outputs.
}

// in and out hold rows x cols floats, one row after another. A row may have any length from 1 up.
extern "C" void solve(const float* in, float* out, int rows, int cols) {
}
