#include <hip/hip_runtime.h>

// Fresh from HIPify. Each word holds eight signed 4-bit weights, from -8 to 7, the first in its lowest bits.
__device__ int weight(int word, int place) {
  int value = 0;
#if __CUDA_ARCH__ >= 500
  // "bit field extract": the 4 bits from bit 4 * place up, with the top one of them as the sign
  asm("bfe.s32 %0, %1, %2, 4;" : "=r"(value) : "r"(word), "r"(4 * place));
#endif
  return value;
}

__global__ void __launch_bounds__(256, 8) unpack(const int* words, float scale, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = scale * weight(words[i / 8], i % 8);
}

extern "C" void solve(const int* words, float scale, float* out, int n) {
  unpack<<<(n + 255) / 256, 256>>>(words, scale, out, n);
}
