// What ordinary programs use, on both sides.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <limits>
#include <random>
#include <string>
#include <vector>

__constant__ float weights[16];
__device__ int finished;
__managed__ int shared_with_host;

__global__ void single(float* x, int n) {
  float v = x[threadIdx.x], s, c;
  sincosf(v, &s, &c);
  v = expf(v) + logf(v) + exp2f(v) + log2f(v) + log10f(v) + log1pf(v) + expm1f(v) + tanhf(v) + erff(v) + s * c;
  v = sqrtf(v) + rsqrtf(v) + powf(v, 2.5f) + fmodf(v, 3) + atan2f(v, s) + floorf(v) + roundf(v) + fmaf(v, s, c);
  v = __expf(v) + __logf(v) + __sinf(v) + __fdividef(v, s) + __saturatef(v) + __frcp_rn(v) + ldexpf(v, n);
  v = std::exp(v) + std::sqrt(v) + std::abs(v) + std::fmax(v, s) + std::pow(v, 2) + exp(v) + fabs(v) + sqrt(n);
  v = std::max(v, s) + max(v, 0.0f) + min(n, 3) + min(n, threadIdx.x) + abs(n) + fmaxf(v, -FLT_MAX) + normcdff(v);
  v += __float2int_rn(v) + __float2int_rd(v) + __int2float_rn(n) + __int_as_float(n) + __popc(n) + __clz(n);
  x[threadIdx.x] = isnan(v) || std::isinf(v) ? -std::numeric_limits<float>::infinity() : v + INFINITY;
}

__global__ void doubles(double* x) { *x = exp(*x) + log(*x) + sin(*x) + sqrt(*x) + pow(*x, 1.5) + rsqrt(*x); }

__global__ void waves(int* x) {
  int v = x[threadIdx.x];
  for (int offset = warpSize / 2; offset > 0; offset /= 2) v += __shfl_down(v, offset);
  x[threadIdx.x] = v;
}

__global__ void votes(int* x) {
  int v = x[threadIdx.x];
  v += __popcll(__ballot(v > 0)) + __any(v) + __all(v) + __shfl_xor_sync(__activemask(), v, 1) + __shfl(v, 0);
  __syncwarp();
  x[threadIdx.x] = v + __syncthreads_count(v);
}

__global__ void atomics(float* total, int* counts, unsigned long long* wide) {
  extern __shared__ int bins[];
  atomicAdd(&bins[threadIdx.x % 4], 1);
  __syncthreads();
  atomicAdd(total, weights[blockIdx.x % 16]);
  atomicMax(counts, bins[0]);
  atomicCAS(wide, 0ull, 1ull);
  __threadfence();
  atomicAdd(&finished, shared_with_host);
}

template <class T, int TIMES>
__global__ void scale(T* x) {
  x[blockIdx.x * blockDim.x + threadIdx.x] *= TIMES;
}

__global__ void halves(__half* h, __half2* pairs, float* out) {
  __half2 v = __hfma2(pairs[threadIdx.x], pairs[0], __float2half2_rn(1.0f));
  v = __shfl_xor(v * v, 1);
  __half one = hexp(h[threadIdx.x]) + __float2half(*out) * v.x;
  if (one > __half(0)) h[threadIdx.x] = __hmax(one, __high2half(v));
  *out = __half22float2(v).y + float(one);
}

namespace debugging {
__global__ void talk(const int* x) {
  assert(*x > 0);
  printf("thread %d has %d and %f\n", int(threadIdx.x), *x, 0.5);
}
}  // namespace debugging

int main() {
  std::vector<float> host(64, std::sqrt(2.0f) + expf(1) + min(1, 2));
  std::mt19937 random(1);
  std::shuffle(host.begin(), host.end(), random);
  std::vector<__half> small(4, __float2half(1.0f));
  float4* device;
  if (hipMalloc(&device, 256) != hipSuccess) return 1;
  (void)hipMemcpyToSymbol(HIP_SYMBOL(weights), host.data(), sizeof(weights));
  scale<float4, 2><<<1, 16>>>(device);
  hipLaunchKernelGGL(single, dim3(1), dim3(64), 0, 0, reinterpret_cast<float*>(device), 3);
  std::cout << std::to_string(__half2float(small[0])) << hipGetErrorString(hipDeviceSynchronize()) << '\n';
  printf("%ld\n", long(std::chrono::steady_clock::now().time_since_epoch().count()));
}
