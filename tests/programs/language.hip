// Launches, templates, 3-D grids, LDS declarations, vector types and math.
#include <algorithm>
#include <cstring>

#include "expect.h"

__global__ void number_threads(int* out) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int i = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[i] = i;
  EXPECT(int(__lane_id()) == thread % warpSize);
}

namespace shapes {
template <class T, int N>
struct Row {
  T values[N];
};

template <class T, int N>
__global__ void __launch_bounds__(64, 2) mirror(T* data, T extra = T(0)) {
  __shared__ Row<T, N> first, second[2];
  __shared__ __align__(16) T third[N];
  extern __shared__ __align__(8) unsigned char raw[];
  T* dynamic = reinterpret_cast<T*>(raw);
  int t = threadIdx.x;
  first.values[t] = second[1].values[t] = third[t] = dynamic[t] = data[t];
  __syncthreads();
  auto mirrored = [=](int i) { return third[N - 1 - i]; };
  data[t] = first.values[N - 1 - t] + second[1].values[N - 1 - t] + mirrored(t) + dynamic[N - 1 - t] + extra;
}
}  // namespace shapes

struct Particle {
  double mass;
  char tag;  // and padding, which nothing writes
};
__device__ Particle heavy(int i) { return {i * 2.0, 'p'}; }

__global__ void structs(Particle* out, Particle scale, const float*) {
  __shared__ Particle staged[4];
  int t = threadIdx.x;
  scale.mass += t;  // each thread has its own copy of the arguments
  staged[t].mass = scale.mass;
  staged[t].tag = 's';
  out[t] = heavy(t);
  __syncthreads();
  Particle other = staged[3 - t];
  EXPECT(other.mass == 13 - t && out[t].mass == 2 * t);
}

__global__ void vectors(float4* data, const int2* pairs) {
  __shared__ float4 tile[2];
  union {
    float4 whole;
    float parts[4];
  } u;
  u.whole = data[0];
  tile[0] = u.whole * 2.0f + make_float4(1, 1, 1, 1);
  tile[0] += data[1];
  data[0] = tile[0];
  EXPECT(u.parts[3] == 3 && data[0].w == 14 && pairs[1].y == 3 && sizeof(float3) == 12 && alignof(float4) == 16);
  float copied[2];
  memcpy(copied, data, sizeof copied);
  EXPECT(copied[1] == 8);
}

__device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

__global__ void math(float x) {
  const int table[] = {2, 3, 5, 7};
  EXPECT(fabsf(__expf(x) - 7.389056f) < 1e-4f && fabsf(rsqrtf(2 * x) - 0.5f) < 1e-6f && sqrtf(x * x) == 2);
  EXPECT(fmaxf(x, -INFINITY) == 2 && min(3, 4) == 3 && max(1.5f, x) == 2 && std::min(1, 2) == 1 && isnan(x * NAN));
  EXPECT(__popc(7) == 3 && __ffs(8) == 4 && __clz(1) == 31 && __brev(1) == 1u << 31 && __ffsll(1LL << 40) == 41);
  EXPECT(std::max(blockDim.x, hipThreadIdx_x) == 1 && dim3(gridDim).y == 1);  // by reference
  EXPECT(__float_as_int(x) == 0x40000000 && factorial(5) == 120 && table[threadIdx.x + 2] == 5);
}

#define LAUNCH_ONE(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

int main() {
  dim3 gridDim(2, 3, 2), blockDim(5, 4, 3);  // the host may have its own
  int* numbers = filled(720, -1);
  number_threads<<<gridDim, blockDim>>>(numbers);
  std::vector<int> host = to_host(numbers, 720);
  for (int i = 0; i < 720; ++i) EXPECT(host[i] == i);

  int* integers = counting<int>(64);
  shapes::mirror<int, 64><<<1, 64, 64 * sizeof(int)>>>(integers);
  EXPECT(to_host(integers, 64)[1] == 4 * 62);
  double* doubles = counting<double>(8);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(shapes::mirror<double, 8>), dim3(1), dim3(8), 64, 0, doubles, 0.5);
  EXPECT(to_host(doubles, 8)[0] == 28.5);

  Particle* particles;
  OK(hipMalloc(&particles, 4 * sizeof(Particle)));
  structs<<<1, 4>>>(particles, {10, 'x'}, NULL);
  LAUNCH_ONE(vectors, reinterpret_cast<float4*>(counting<float>(8)), reinterpret_cast<int2*>(counting<int>(4)));
  void (*pointer)(float) = math;
  pointer<<<1, 1>>>(2);
  return done();
}
