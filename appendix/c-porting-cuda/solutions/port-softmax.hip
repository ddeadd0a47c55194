#include <hip/hip_runtime.h>

// A group of 32 lanes takes each row. A wave is one group on a Radeon, and two on an Instinct.
constexpr int COLS = 32;

struct Max {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};
struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};

// Gives every lane the reduction of its row.
template <typename Op>
__device__ float reduce_row(float value, Op op) {
  for (int offset = COLS / 2; offset > 0; offset /= 2) value = op(value, __shfl_down(value, offset, COLS));
  return __shfl(value, 0, COLS);
}

__global__ void softmax_rows(const float* in, float* out, int rows) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i / COLS >= rows) return;
  float e = expf(in[i] - reduce_row(in[i], Max()));
  out[i] = e / reduce_row(e, Add());
}

extern "C" void solve(const float* in, float* out, int rows) {
  softmax_rows<<<(rows * COLS + 255) / 256, 256>>>(in, out, rows);
}
