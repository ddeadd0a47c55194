// Scale a matrix, version 2: x is the column, so the lanes of a wave are neighbours in memory.
#include <hip/hip_runtime.h>

__global__ void scale(const float* in, float* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  size_t i = size_t(row) * cols + col;
  if (row < rows && col < cols) out[i] = 2 * in[i];
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  scale<<<dim3((cols + 63) / 64, (rows + 3) / 4), dim3(64, 4)>>>(in, out, rows, cols);
}
