// Asks the runtime about the GPU, which is what portable host code does instead of assuming.
#include <hip/hip_runtime.h>

#include <cstdio>

int main() {
  hipDeviceProp_t gpu;
  if (hipGetDeviceProperties(&gpu, 0) != hipSuccess) return 1;
  std::printf("%d %d %zu\n", gpu.warpSize, gpu.multiProcessorCount, gpu.sharedMemPerBlock);
}
