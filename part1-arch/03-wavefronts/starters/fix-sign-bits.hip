#include <hip/hip_runtime.h>

// Delete this comment to begin.
__global__ void sign_bits(const float* in, unsigned* bits, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x % warpSize;
  if (i < n && in[i] > 0) {
    unsigned votes = __ballot(true);
    if (lane == 0) bits[i / 32] = votes;
  }
}

extern "C" void solve(const float* in, unsigned* bits, int n) {
  sign_bits<<<(n + 255) / 256, 256>>>(in, bits, n);
}
