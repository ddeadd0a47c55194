#include <hip/hip_runtime.h>

__global__ void locate(int* wave, int* lane) {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  wave[t] = t / warpSize;
  lane[t] = t % warpSize;
}

extern "C" void solve(int* wave, int* lane, int width, int height) {
  locate<<<1, dim3(width, height)>>>(wave, lane);
}
