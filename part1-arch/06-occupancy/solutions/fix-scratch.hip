#include <hip/hip_runtime.h>

constexpr int LAGS = 40;

// For each column, out[k] = the sum over the rows r >= k of in[r] * in[r - k].
__global__ void __launch_bounds__(256) autocorrelate(const float* in, float* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  float recent[LAGS] = {};  // recent[k] is the value of k rows ago
  float sums[LAGS] = {};
  for (int row = 0; row < rows; row++) {
    float x = in[row * cols + col];
#pragma unroll
    for (int k = LAGS - 1; k > 0; k--) recent[k] = recent[k - 1];
    recent[0] = x;
#pragma unroll
    for (int k = 0; k < LAGS; k++) sums[k] += x * recent[k];
  }
#pragma unroll
  for (int k = 0; k < LAGS; k++) out[k * cols + col] = sums[k];
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  autocorrelate<<<(cols + 255) / 256, 256>>>(in, out, rows, cols);
}
