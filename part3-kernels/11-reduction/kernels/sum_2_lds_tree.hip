// Sum, rung 2: a block adds up its own elements in LDS, as a tree, and makes one atomic instead of 256.
#include <hip/hip_runtime.h>

constexpr int THREADS = 256;

__global__ void sum(const float* in, float* out, int n) {
  __shared__ float partial[THREADS];
  int t = threadIdx.x;
  int i = blockIdx.x * THREADS + t;
  partial[t] = i < n ? in[i] : 0.0f;  // a thread past the end brings 0, and stays for the barriers
  __syncthreads();

  for (int half = THREADS / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, partial[0]);
}

extern "C" void solve(const float* in, float* out, int n) {
  (void)hipMemsetAsync(out, 0, sizeof(float));
  if (n > 0) sum<<<(n - 1) / THREADS + 1, THREADS>>>(in, out, n);
}
