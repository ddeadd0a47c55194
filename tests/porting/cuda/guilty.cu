// Each line that needs a person names its kinds after an arrow. No other line may raise an alarm.
#include <cuda_runtime.h>
#include <device_launch_parameters.h>  // <- not-renamed
#include <cublas_v2.h>                 // <- library
#include <cub/cub.cuh>                 // <- library
#include <thrust/device_vector.h>      // <- library
#include <mma.h>                       // <- wmma
#include <cuda_fp8.h>                  // <- fp8
#include <cuda_pipeline.h>             // <- not-renamed
using namespace nvcuda;                // <- wmma

#define WARP_SIZE 32           // <- wave-size
#define FULL_MASK 0xffffffff   // <- mask
#define LANE_MASK (31)         // <- wave-size
#define W 32
#define HW_LANES warpSize
constexpr int kWarpSize = 32;         // <- wave-size
static const unsigned warp_sz{32u};   // <- wave-size
constexpr int THREADS = 256;
constexpr int WARPS = THREADS / 32;   // <- wave-size
enum { THREADS_PER_WARP = 32 };       // <- wave-size

#define BUTTERFLY(v)                  \
  for (int m = 16; m; m >>= 1) /* <- wave-size */ \
    v += __shfl_xor(v, m)

template <typename T>
__device__ __forceinline__ T warp_sum(T v) {
  for (int offset = 16; offset > 0; offset /= 2)     // <- wave-size
    v += __shfl_down_sync(FULL_MASK, v, offset);     // <- mask
  return v;
}

__device__ float halved(float v) {
  for (int d = W / 2; d > 0; d >>= 1) v += __shfl_xor(v, d);  // <- wave-size
  return v;
}

__device__ float by_while(float v) {
  int step = 16;  // <- wave-size
  while (step) {
    v += __shfl_down(v, step);
    step /= 2;
  }
  return v;
}

__device__ float by_shift(float v) {
  for (int i = 0; i < 5; i++) v += __shfl_xor(v, 1 << i);  // <- wave-size
  return v;
}

__device__ int scan(int v) {
  int me = threadIdx.x & 0x1f;              // <- wave-size
  for (int d = 1; d < 32; d <<= 1) {        // <- wave-size
    int up = __shfl_up_sync(~0u,            // <- mask
                            v, d);
    if (me >= d) v += up;
  }
  if (me == 31) v = 0;                      // <- wave-size
  return __shfl_sync(0xffffffffull, v, 31); // <- mask wave-size
}

__device__ float unrolled(float v) {
  v += __shfl_xor(v, 16);  // <- wave-size
  v += __shfl_xor(v, 8);
  return v;
}

__global__ void __launch_bounds__(256, 2) rows(const float* in, float* out, int n) {  // <- launch-bounds
  __shared__ float partial[THREADS / warpSize];  // <- warp-size-constant
  __shared__ float padded[4][HW_LANES + 1];      // <- warp-size-constant
  constexpr int half = warpSize / 2;             // <- warp-size-constant
  static_assert(warpSize > 0, "");               // <- warp-size-constant
  const int t = threadIdx.x, a = t % 32;         // <- wave-size
  int b = t >> 5;                                // <- wave-size
  int count = (blockDim.x + 31) / 32;            // <- wave-size
  float v = helper<float, warpSize>(in);         // <- warp-size-constant
  for (int i = a; i < n; i += 32) v += in[i];    // <- wave-size
  if (threadIdx.x < 32) v = warp_sum(v);         // <- wave-size
  __syncwarp(0xFFFFFFFFu);                       // <- mask
  partial[t / warpSize] = v;
}

__device__ unsigned votes(bool p) { return __ballot(p); }  // <- mask

__global__ void compact(const int* in, uint32_t* words, int* out) {
  int lane = threadIdx.x % warpSize;
  unsigned kept = __ballot(in[lane] > 0);    // <- mask
  unsigned int active = __activemask();      // <- mask
  auto wide = __ballot_sync(active, 1);      // <- mask
  auto below = wide & ((1u << lane) - 1);    // <- mask
  out[0] = __popc(below);                    // <- mask
  out[1] = __ffs(votes(true));               // <- mask
  words[0] = __ballot(lane & 1);             // <- mask
  out[2] = (int)__ballot(1);                 // <- mask
  uint32_t later;
  later = __ballot(0);                       // <- mask
}

__device__ int with_mask(unsigned mask, int v) { return __any_sync(mask, v); }  // <- mask

__device__ void tail(volatile float* s, int tid) {
  s[tid] += s[tid + 32];  // <- wave-size
  s[tid] += s[tid + 8];
}

__global__ void no_shuffles(float* out) {
  int warp_id = threadIdx.x / 32;  // <- wave-size
  out[warp_id] = 0;
}

template <typename T, int WARP>
__global__ void sized(T* x) { *x = __shfl_down(*x, WARP / 2); }

struct Device {
  __device__ unsigned lane() const {
    unsigned id;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));  // <- ptx
    __asm__ __volatile__(                               // <- ptx
        "{ .reg .pred p;\n"
        "cp.async.wait_all; }");
#if __CUDA_ARCH__ >= 800                                // <- cuda-arch
    __nanosleep(10);                                    // <- not-renamed
#elif defined(__CUDA_ARCH__) && CUDART_VERSION > 11000  // <- cuda-arch
#endif
    return id;
  }
};

__global__ void matrix(const __nv_fp8_e4m3* w) {                     // <- fp8
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;            // <- wmma
  using Reduce = cub::BlockReduce<float, 256>;                       // <- library
}

int main() {
  cudaDeviceProp prop;
  if (prop.major >= 8) return 1;                                     // <- cuda-arch
  cublasHandle_t handle;                                             // <- library
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1);            // <- library
  cudnnConvolutionForward();                                         // <- library
  cudaCtxResetPersistingL2Cache();                                   // <- not-renamed
  dim3 grid(4), block(32, 8);
  rows<<<grid, block>>>(0, 0, 0);                                    // <- wave-size
  compact<<<1, 32>>>(0, 0, 0);                                       // <- wave-size
  sized<float, 32><<<1, 256>>>(0);                                   // <- wave-size
  return 256 / warpSize;                                             // <- warp-size-constant
}

#define MY_LANE (threadIdx.x & 31)                          // <- wave-size
#define SWAP(v, o) __shfl_xor_sync(uint32_t(-1), v, o)      // <- mask

template <typename T, int kWarp = 32>                       // <- wave-size
__device__ T wrapped(T v) {
  for (int o = 16; o > 0; o /= 2) v += SWAP(v, o);          // <- wave-size
  std::uint32_t braced{__ballot(1)};                        // <- mask
  if (__ballot(v > 0) == 0xffffffff) v = 0;                 // <- mask
  __shared__ int first[4], second[warpSize];                // <- warp-size-constant
  return v;
}

int threads_for(int numWarps) { return numWarps * 32; }     // <- wave-size
