// The host API: memory of each kind, streams, events, symbols, properties and errors.
#include <cassert>
#include <cstring>
#include <memory>
#include <string>
#include <thread>

#include "expect.h"

__constant__ float weights[3];
__device__ int calls, history[2] = {5, 6};
static __device__ const float bias = 0.5f;

__global__ void weigh(float* data, int n) {
  assert(n > 0);
  int i = threadIdx.x;
  if (i < n) data[i] = data[i] * weights[i % 3] + bias;
  if (i == 0) calls += history[1];
}

__global__ void add_row_number(char* base, size_t pitch) { ((int*)(base + blockIdx.x * pitch))[threadIdx.x] += blockIdx.x; }
__global__ void wave_size(int* out) { *out = warpSize; }

int main() {
  const float host_weights[] = {1, 2, 3};
  OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), host_weights, 4));
  OK(hipMemcpyToSymbolAsync(HIP_SYMBOL(weights), host_weights + 1, 8, 4, hipMemcpyHostToDevice, 0));
  OK(hipDeviceSynchronize());

  hipStream_t first, second;
  hipEvent_t start, stop;
  OK(hipStreamCreate(&first)), OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  OK(hipEventCreate(&start)), OK(hipEventCreate(&stop));
  float *pinned, *device, *managed, ms = -1;
  OK(hipHostMalloc(&pinned, 24)), OK(hipMalloc((void**)&device, 24)), OK(hipMallocManaged(&managed, 24));
  for (int i = 0; i < 6; ++i) pinned[i] = managed[i] = i;

  OK(hipEventRecord(start, first));
  OK(hipMemcpyAsync(device, pinned, 24, hipMemcpyHostToDevice, first));
  weigh<<<1, 8, 0, first>>>(device, 6);
  OK(hipEventRecord(stop, first));
  OK(hipStreamWaitEvent(second, stop, 0));
  OK(hipMemcpyAsync(pinned, device, 24, hipMemcpyDeviceToHost, second));
  OK(hipStreamSynchronize(second));
  OK(hipEventElapsedTime(&ms, start, stop));
  EXPECT(pinned[5] == 15.5f && ms >= 0);

  std::thread([=] { weigh<<<1, 8>>>(managed, 6); }).join();
  OK(hipDeviceSynchronize());
  auto total = std::make_shared<int>(0);
  OK(hipMemcpyFromSymbol(total.get(), HIP_SYMBOL(calls), sizeof(int)));
  EXPECT(managed[4] == 8.5f && *total == 12);

  int matrix[3][5] = {};
  char* pitched;
  size_t pitch;
  OK(hipMallocPitch((void**)&pitched, &pitch, sizeof matrix[0], 3));
  OK(hipMemcpy2D(pitched, pitch, matrix, sizeof matrix[0], sizeof matrix[0], 3, hipMemcpyHostToDevice));
  add_row_number<<<3, 5>>>(pitched, pitch);
  OK(hipMemcpy2D(matrix, sizeof matrix[0], pitched, pitch, sizeof matrix[0], 3, hipMemcpyDeviceToHost));
  EXPECT(matrix[2][4] == 2 && matrix[1][0] == 1);

  hipDeviceProp_t properties;
  int count, lanes, *seen = filled(1, 0);
  OK(hipGetDeviceCount(&count)), OK(hipGetDeviceProperties(&properties, 0));
  OK(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  wave_size<<<1, 1>>>(seen);
  EXPECT(count >= 1 && properties.warpSize == lanes && to_host(seen, 1)[0] == lanes && strlen(properties.gcnArchName));

  OK(hipMemcpyDtoH(&count, seen, sizeof count));
  EXPECT(count == lanes);

  void* huge;
  EXPECT(hipMalloc(&huge, size_t(1) << 50) == hipErrorOutOfMemory && hipPeekAtLastError() == hipErrorOutOfMemory);
  EXPECT(std::string(hipGetErrorName(hipGetLastError())) == "hipErrorOutOfMemory");
  EXPECT(std::string(hipGetErrorString(hipSuccess)) == "no error");

  OK(hipFree(device)), OK(hipFree(managed)), OK(hipHostFree(pinned)), OK(hipFree(nullptr));
  OK(hipEventDestroy(start)), OK(hipEventDestroy(stop)), OK(hipStreamDestroy(first)), OK(hipStreamDestroy(second));
  return done();
}
