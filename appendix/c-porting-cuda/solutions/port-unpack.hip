#include <hip/hip_runtime.h>

// Each word holds eight signed 4-bit weights, from -8 to 7, the first in its lowest bits.
__device__ int weight(int word, int place) {
  int bits = (word >> (4 * place)) & 15;
  return bits < 8 ? bits : bits - 16;
}

__global__ void __launch_bounds__(256) unpack(const int* words, float scale, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = scale * weight(words[i / 8], i % 8);
}

extern "C" void solve(const int* words, float scale, float* out, int n) {
  unpack<<<(n + 255) / 256, 256>>>(words, scale, out, n);
}
