// Each of the eight loads is a float4: four times the bytes in flight, for many more registers.
#include "multiprocessors.h"

constexpr int LOADS = 8;

__device__ float4 twice(float4 v) { return make_float4(2.0f * v.x, 2.0f * v.y, 2.0f * v.z, 2.0f * v.w); }

__global__ void double_eight_wide(const float* in, float* out, int n) {
  const float4* in4 = reinterpret_cast<const float4*>(in);
  float4* out4 = reinterpret_cast<float4*>(out);
  int threads = gridDim.x * THREADS, thread = blockIdx.x * THREADS + threadIdx.x;
  int i = thread;
  for (; i + (LOADS - 1) * threads < n / 4; i += LOADS * threads) {
    float4 held[LOADS];
#pragma unroll
    for (int k = 0; k < LOADS; k++) held[k] = in4[i + k * threads];
#pragma unroll
    for (int k = 0; k < LOADS; k++) out4[i + k * threads] = twice(held[k]);
  }
  for (; i < n / 4; i += threads) out4[i] = twice(in4[i]);
  if (thread < n % 4) out[n - 1 - thread] = 2.0f * in[n - 1 - thread];
}

extern "C" void solve(const float* in, float* out, int n) {
  double_eight_wide<<<multiprocessors(), THREADS>>>(in, out, n);
}
