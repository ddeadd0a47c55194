#include <hip/hip_runtime.h>

__global__ void row_sums(const float* in, float* out, int rows, int cols) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int row = thread / warpSize, lane = thread % warpSize;
  if (row >= rows) return;  // the whole wave leaves together

  float total = 0;
  for (int col = lane; col < cols; col += warpSize) total += in[row * cols + col];
  for (int offset = warpSize / 2; offset > 0; offset /= 2) total += __shfl_down(total, offset);
  if (lane == 0) out[row] = total;
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  int wave_size = 0;  // warpSize exists only in device code; the host has to ask
  (void)hipDeviceGetAttribute(&wave_size, hipDeviceAttributeWarpSize, 0);
  int rows_per_block = 256 / wave_size;
  row_sums<<<(rows + rows_per_block - 1) / rows_per_block, 256>>>(in, out, rows, cols);
}
