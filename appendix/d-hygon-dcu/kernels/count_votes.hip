// Counts the threads of 256 whose number is odd, by a vote in each wave. -DVOTES=... chooses the type that holds it.
#include <hip/hip_runtime.h>

#include <cstdint>
#include <cstdio>

#ifndef VOTES
#define VOTES uint64_t
#endif

__global__ void count_odd(int* count) {
  VOTES votes = __ballot(threadIdx.x % 2 == 1);                        // one bit for each lane of my wave
  if (threadIdx.x % warpSize == 0) atomicAdd(count, __popcll(votes));  // lane 0 counts the bits
}

int main() {
  int total = 0, *count;
  (void)hipMalloc(&count, sizeof(int));
  (void)hipMemset(count, 0, sizeof(int));
  count_odd<<<1, 256>>>(count);
  (void)hipMemcpy(&total, count, sizeof(int), hipMemcpyDeviceToHost);
  std::printf("%d\n", total);
}
