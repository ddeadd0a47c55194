// Four neighbouring floats, copied in four ways. Which of them become one wide load?
#include <hip/hip_runtime.h>

__global__ void one_by_one(const float* in, float* out) {
  for (int k = 0; k < 4; ++k) out[4 * threadIdx.x + k] = in[4 * threadIdx.x + k];
}

__global__ void with_restrict(const float* __restrict__ in, float* __restrict__ out) {
  for (int k = 0; k < 4; ++k) out[4 * threadIdx.x + k] = in[4 * threadIdx.x + k];
}

__global__ void with_guards(const float* __restrict__ in, float* __restrict__ out, unsigned n) {
  for (int k = 0; k < 4; ++k)
    if (4 * threadIdx.x + k < n) out[4 * threadIdx.x + k] = in[4 * threadIdx.x + k];
}

__global__ void as_float4(const float4* in, float4* out) {
  out[threadIdx.x] = in[threadIdx.x];
}
