#include <hip/hip_runtime.h>

// wave and lane are matrices of blockDim.y rows and blockDim.x columns: one element for each thread.
__global__ void locate(int* wave, int* lane) {
  // Number the threads in the order in which the hardware does, then cut them into waves.
}

extern "C" void solve(int* wave, int* lane, int width, int height) {
  locate<<<1, dim3(width, height)>>>(wave, lane);
}
