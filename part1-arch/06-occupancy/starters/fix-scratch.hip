// This starter spills on purpose.
#include <hip/hip_runtime.h>

constexpr int LAGS = 40;

// For each column, out[k] = the sum over the rows r >= k of in[r] * in[r - k].
__global__ void autocorrelate(const float* in, float* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  float recent[LAGS] = {};  // a ring: row r is kept in recent[r % LAGS]
  float sums[LAGS] = {};
  for (int row = 0; row < rows; row++) {
    float x = in[row * cols + col];
    recent[row % LAGS] = x;
#pragma unroll
    for (int k = 0; k < LAGS; k++) sums[k] += x * recent[(row + LAGS - k) % LAGS];
  }
#pragma unroll
  for (int k = 0; k < LAGS; k++) out[k * cols + col] = sums[k];
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  autocorrelate<<<(cols + 255) / 256, 256>>>(in, out, rows, cols);
}
