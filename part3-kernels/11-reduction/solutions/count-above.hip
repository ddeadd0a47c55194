#include <hip/hip_runtime.h>

__global__ void count_above(const float* in, float threshold, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > threshold) atomicAdd(count, 1);
}

extern "C" void solve(const float* in, float threshold, int* count, int n) {
  (void)hipMemsetAsync(count, 0, sizeof(int));
  count_above<<<(n + 255) / 256, 256>>>(in, threshold, count, n);
}
