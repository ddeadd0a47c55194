// Correct ways for threads to share memory, none of which is a race.
#include "expect.h"

__global__ void atomics(int* i, unsigned* u, float* f, double* d, unsigned long long* w) {
  __shared__ int local;
  int t = threadIdx.x;
  if (t == 0) local = 0;
  __syncthreads();
  atomicAdd(&local, 1);
  atomicMax(i + 1, t), atomicMin(i + 2, -t), atomicSub(i + 3, 2), atomicOr(u, 1u << t % 8), atomicInc(u + 1, 9u);
  atomicAdd(f, 0.5f), atomicMax(f + 1, float(t)), atomicAdd(d, 0.25), atomicAdd(w, 1ull << 33);
  __syncthreads();
  if (t == 0) atomicAdd(i, local);
}

__global__ void multiply_by_swapping(int* product) {
  int old = *product, assumed;
  do {
    assumed = old;
    old = atomicCAS(product, assumed, assumed * 2 % 1000003);
  } while (old != assumed);
}

__device__ unsigned blocks_done = 0;

template <bool EVERY_THREAD_FENCES>
__global__ void last_block_sums(int* partial, int* out) {
  __shared__ bool is_last;
  int t = threadIdx.x;
  partial[blockIdx.x * blockDim.x + t] = 1;
  if (EVERY_THREAD_FENCES) __threadfence();
  __syncthreads();
  if (t == 0) {
    if (!EVERY_THREAD_FENCES) __threadfence();
    is_last = atomicAdd(&blocks_done, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  for (unsigned i = t; i < gridDim.x * blockDim.x; i += blockDim.x) atomicAdd(out, partial[i]);
  if (t == 0) blocks_done = 0;  // for the next launch
}

__global__ void locked_increment(int* lock, volatile int* total) {
  if (threadIdx.x % warpSize) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  int old = *total;
  *total = old + warpSize;
  __threadfence();
  atomicExch(lock, 0);
}

// The first wave waits for the last.
__global__ void hand_over(int* out) {
  __shared__ int message, ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 127) {
    message = 42;
    __threadfence_block();
    atomicExch(&ready, 1);
  } else if (threadIdx.x == 0) {
    while (!*(volatile int*)&ready) {
    }
    __threadfence_block();
    *out = message;
  }
}

__global__ void raise_flag(int* flag) { *flag = 1; }
__global__ void neighbouring_bytes(char* bytes) { bytes[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
__global__ void read_neighbour(const char* bytes, int* out) { out[threadIdx.x] = bytes[threadIdx.x ^ 1]; }

int main() {
  int* i = filled(4, 0);
  unsigned* u = filled(2, 0u);
  float* f = filled(2, 0.f);
  double* d = filled(1, 0.0);
  unsigned long long* w = filled(1, 0ull);
  atomics<<<3, 101>>>(i, u, f, d, w);
  EXPECT((to_host(i, 4) == std::vector{303, 100, -100, -606}) && (to_host(u, 2) == std::vector{255u, 3u}));
  EXPECT((to_host(f, 2) == std::vector{151.5f, 100.f}) && to_host(d, 1)[0] == 75.75 && to_host(w, 1)[0] == 303ull << 33);

  int* result = filled(1, 1);
  multiply_by_swapping<<<2, 8>>>(result);
  EXPECT(to_host(result, 1)[0] == 65536);

  int* partial;
  OK(hipMalloc(&partial, 700 * sizeof(int)));
  result = filled(1, 0);
  last_block_sums<true><<<7, 100>>>(partial, result);
  last_block_sums<false><<<7, 100>>>(partial, result);
  EXPECT(to_host(result, 1)[0] == 1400);

  locked_increment<<<3, 128>>>(filled(1, 0), result);
  EXPECT(to_host(result, 1)[0] == 1400 + 384);
  hand_over<<<1, 128>>>(result);
  EXPECT(to_host(result, 1)[0] == 42);
  raise_flag<<<4, 64>>>(result);

  char* bytes = filled(66, char(1));
  neighbouring_bytes<<<2, 33>>>(bytes);
  read_neighbour<<<1, 4>>>(bytes, i);
  EXPECT(to_host(i, 4)[3] == 2);
  return done();
}
