// Adds two matrices, with neighbouring threads on neighbouring rows: the right sums, in the wrong order.
#include <hip/hip_runtime.h>

__global__ void add(const float* a, const float* b, float* out, int rows, int cols) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= rows * cols) return;
  int i = (t % rows) * cols + t / rows;
  out[i] = a[i] + b[i];
}

extern "C" void solve(const float* a, const float* b, float* out, int rows, int cols) {
  add<<<(rows * cols + 255) / 256, 256>>>(a, b, out, rows, cols);
}
