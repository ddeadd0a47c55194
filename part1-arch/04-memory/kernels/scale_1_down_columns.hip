// Scale a matrix, version 1: x is the row, so the lanes of a wave run down a column, a whole row apart in memory.
#include <hip/hip_runtime.h>

__global__ void scale(const float* in, float* out, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  size_t i = size_t(row) * cols + col;
  if (row < rows && col < cols) out[i] = 2 * in[i];
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  scale<<<dim3((rows + 63) / 64, (cols + 3) / 4), dim3(64, 4)>>>(in, out, rows, cols);
}
