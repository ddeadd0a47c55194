#include <hip/hip_runtime.h>

__global__ void sign_bits(const float* in, unsigned* bits, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x % warpSize;
  unsigned long long votes = __ballot(i < n && in[i] > 0);
  // This 32 is the width of a word, not of a wave. With 64 lanes, lane 32 writes the upper half.
  if (i < n && lane % 32 == 0) bits[i / 32] = unsigned(votes >> lane);
}

extern "C" void solve(const float* in, unsigned* bits, int n) {
  sign_bits<<<(n + 255) / 256, 256>>>(in, bits, n);
}
