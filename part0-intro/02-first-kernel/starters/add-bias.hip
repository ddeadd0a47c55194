#include <hip/hip_runtime.h>

__global__ void add_bias(const float* in, const float* bias, float* out, int rows, int cols) {
  // Find this thread's row and column.
}

// in and out hold rows x cols floats, row after row. bias holds cols floats.
extern "C" void solve(const float* in, const float* bias, float* out, int rows, int cols) {
  dim3 block(32, 8);
  // Size the grid, and launch.
}
