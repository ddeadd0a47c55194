// Times the first twelve launches of a program's only kernel, each between two events. Prints milliseconds.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

void check(hipError_t status) {
  if (status == hipSuccess) return;
  fprintf(stderr, "%s\n", hipGetErrorString(status));
  exit(1);
}

__global__ void add_one(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += 1.0f;
}

int main() {
  int n = 1 << 20;
  float* x;
  check(hipMalloc(&x, n * sizeof(float)));
  check(hipMemset(x, 0, n * sizeof(float)));
  hipEvent_t start, stop;
  check(hipEventCreate(&start));
  check(hipEventCreate(&stop));

  for (int call = 0; call < 12; ++call) {
    check(hipEventRecord(start));  // goes into the queue, like a launch
    add_one<<<n / 256, 256>>>(x, n);
    check(hipEventRecord(stop));
    check(hipGetLastError());
    check(hipEventSynchronize(stop));  // wait until the GPU has reached it
    float ms;
    check(hipEventElapsedTime(&ms, start, stop));
    printf("%f\n", ms);
  }
  check(hipEventDestroy(start));
  check(hipEventDestroy(stop));
  check(hipFree(x));
}
