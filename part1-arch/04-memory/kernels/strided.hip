// One block of 64 threads reads every stride-th float, from `first` on.
#include <hip/hip_runtime.h>

__global__ void strided(const float* in, float* out, int first, int stride) {
  out[threadIdx.x] = in[first + threadIdx.x * stride];
}

extern "C" void solve(const float* in, float* out, int first, int stride) {
  strided<<<1, 64>>>(in, out, first, stride);
}
