// One block of 64 threads fills an array in LDS, and reads every stride-th element of it.
#include <hip/hip_runtime.h>

template <class T>
__global__ void strided(T* out, int stride) {
  __shared__ T table[64 * 33];
  for (int i = threadIdx.x; i < 64 * 33; i += 64) table[i] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = table[threadIdx.x * stride];
}

extern "C" void solve(float* out, int stride, bool wide) {
  if (wide) strided<<<1, 64>>>(reinterpret_cast<float4*>(out), stride);
  else strided<<<1, 64>>>(out, stride);
}
