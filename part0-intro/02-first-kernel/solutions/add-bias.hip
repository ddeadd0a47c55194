#include <hip/hip_runtime.h>

__global__ void add_bias(const float* in, const float* bias, float* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) out[row * cols + col] = in[row * cols + col] + bias[col];
}

extern "C" void solve(const float* in, const float* bias, float* out, int rows, int cols) {
  dim3 block(32, 8);
  dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  add_bias<<<grid, block>>>(in, bias, out, rows, cols);
}
