// Nothing here needs a person: not WARP_SIZE 32, nor __shfl_down_sync(0xffffffff, v, 16) in a comment.
/* asm("mov.u32 %0, %%laneid;"); cublasSgemm(); #if __CUDA_ARCH__ >= 800
   wmma::fragment __nv_fp8_e4m3 __launch_bounds__(256, 2) */
// a comment that goes on \
   int lane = threadIdx.x % 32; __ballot_sync(0xffffffff, 1);
#include <cuda_runtime.h>
#include <cstdio>
#define TILE 32
#define BLOCK_SIZE 32
#define WARP_TILE_M 32
#define MAX_WARPS 32
#define ALL_ONES 0xffffffff
#define cudaCheck(call) report(call)
constexpr int THREADS = 256, MAX_WAVES = THREADS / 32, NUM_WARPS = 32, BITS = 32, MILLION = 1'000'000;
const char* help = "lane = threadIdx.x % 32; __CUDA_ARCH__ cub::Sum \" asm(\"x\") cudaMadeUp";
const char* raw = R"x(unsigned m = __ballot_sync(0xffffffff, p); )" wmma::load)x";
const char quote = '"';

#if 0
int lane = threadIdx.x % 32; asm("exit;");
#endif

#if defined(__GFX9__)
constexpr int WAVE_SIZE = 64;
#else
constexpr int WAVE_SIZE = 32;
#endif

__device__ unsigned lane_id() {
#if defined(__HIP_PLATFORM_AMD__) || defined(USE_ROCM)
  asm volatile("s_nop 0");
  return __lane_id();
#elif __CUDA_ARCH__ >= 700
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
#else
  return threadIdx.x % 32;
#endif
}

#if !defined(__HIP_PLATFORM_AMD__) && (__CUDA_ARCH__ >= 800)
#include <mma.h>
#endif

__global__ void __launch_bounds__(max(TILE, 32) * 8) transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + 1];
  int x = threadIdx.x % 32, y = threadIdx.x / 32, column = blockIdx.x * TILE + threadIdx.x % TILE;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = in[(y + j) * n + column];
  __syncthreads();
  if (threadIdx.x < 32) out[x] = tile[x][y];
  for (int stride = 16; stride > 0; stride /= 2) __syncthreads();
  asm volatile("" ::: "memory");
}

__global__ void bitmap(unsigned* words, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned hash = (i * 2654435761u) & ALL_ONES;
  atomicOr(&words[i / 32], 1u << (i % 32));
  out[i] = __popc(words[i >> 5]) + __clz(hash);
}

__device__ float wave_sum(float v) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) v += __shfl_down(v, offset);
  return v;
}

__global__ void portable(const float* in, const unsigned* words, float* out, int n) {
  __shared__ float partial[32], enough[THREADS / 32];
  __shared__ float tile[TILE][TILE];
  const int lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize;
  int tiles = (n + 31) / 32;
  float v = 0;
  for (int k = 0; k < 32; ++k) v += tile[k][0];
  for (int start = 0; start < n; start += TILE) v += in[start];
  if (lane == 0) partial[threadIdx.x / warpSize] = wave_sum(v);
  else partial[warpSize - 1] = 0;
  v = 2 * partial[blockDim.x / warpSize];
  v = v * partial[warpSize / 2];
  if (lane<warpSize && n>(3)) v = 1;
  unsigned long long kept = __ballot(v > 0);
  const auto everyone = __activemask();
  int rank = __popcll(kept & ((1ull << lane) - 1)), bits = __popc(words[0]);
  int any = __ballot(v < 0) != 0;
  v = __shfl_sync(everyone, v, 0) + __shfl_xor_sync(~0ull, v, 1);
  __syncwarp();
  if (warpSize == 32) out[0] = v;
}

__device__ float in_groups(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_down(v, offset, 32);
  for (int offset = 4; offset > 0; offset /= 2) v += __shfl_xor(v, offset);
  return v;
}

void report(cudaError_t cudaStatus) { printf("%s\n", cudaGetErrorString(cudaStatus)); }
void cudaWarmUp() { asm volatile("pause"); }
int cube(int cub) { return cub * cub * cub; }

int main() {
  cudaDeviceProp prop;
  float *cudaBuffer, thrust = 1;
  int lanes = prop.warpSize, cuCount = 0;
  cudaCheck(cudaMalloc(&cudaBuffer, 32 * sizeof(float)));
  cudaWarmUp();
  transpose<<<dim3(4, 4), dim3(32, 8)>>>(cudaBuffer, cudaBuffer, 32);
  bitmap<<<1, 32>>>(0, 0, 32);
  portable<<<32, 256>>>(0, 0, 0, 32);
}

__global__ void tile_sums(float* x, int n) {
  __shared__ float tile[32][33];
  int plane = blockIdx.z % 32, waveform = n / 32, wavelength = 32;
  float v = 0;
  for (int k = threadIdx.y; k < 32; k += 8) v += tile[k][threadIdx.x];
  x[plane] = wave_sum(v);
}
