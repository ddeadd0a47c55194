// Shuffles, votes and reconvergence.
#include "expect.h"

__global__ void shuffles() {
  int lane = threadIdx.x % warpSize, last = warpSize - 1;
  int from = __shfl(lane, 3), wrapped = __shfl(lane, 9, 8), up = __shfl_up(lane, 2), down = __shfl_down(lane, 2);
  int up8 = __shfl_up(lane, 3, 8), down8 = __shfl_down(lane, 3, 8), flipped = __shfl_xor(lane, 5);
  EXPECT(from == 3 && wrapped == lane / 8 * 8 + 1 && flipped == (lane ^ 5));
  EXPECT(up == (lane < 2 ? lane : lane - 2) && down == (lane + 2 > last ? lane : lane + 2));
  EXPECT(up8 == (lane % 8 < 3 ? lane : lane - 3) && down8 == (lane % 8 > 4 ? lane : lane + 3));
  double wide = __shfl_xor(lane + 0.1, 1);
  long long big = __shfl_sync(__activemask(), (1LL << 40) + lane, last);
  EXPECT(wide == (lane ^ 1) + 0.1 && big == (1LL << 40) + last);
}

__device__ int count_to(int n) {
  int total = 0;
  for (int i = 0; i < n; ++i) total += 1;
  return total;
}

__global__ void votes(int* scratch) {
  int lane = threadIdx.x % warpSize;
  unsigned long long all = ~0ull >> (64 - warpSize), odd = __ballot(lane % 2);
  int any = __any(lane == warpSize - 1), every = __all(lane < 5);
  EXPECT(odd == (0xaaaaaaaaaaaaaaaa & all) && any && !every);

  unsigned long long inside = 0;
  if (lane % 4 == 1) inside = __ballot(lane > 8);
  EXPECT(inside == (lane % 4 == 1 ? 0x2222222222222200 & all : 0));

  scratch[threadIdx.x] = count_to(lane);
  unsigned long long again = __ballot(1);
  EXPECT(again == all && scratch[threadIdx.x] == lane);

  int counted = __syncthreads_count(threadIdx.x < 70), some = __syncthreads_or(threadIdx.x == 99);
  int each = __syncthreads_and(threadIdx.x != 99);
  EXPECT(counted == 70 && some && !each);
}

// A scan within each wave, and then through LDS under __syncwarp.
__global__ void scan() {
  __shared__ int sums[128];
  int t = threadIdx.x, lane = t % warpSize, value = 1;
  for (int offset = 1; offset < warpSize; offset *= 2) {
    int below = __shfl_up(value, offset);
    if (lane >= offset) value += below;
  }
  sums[t] = value;
  __syncwarp();
  EXPECT(sums[t ^ 1] == (lane ^ 1) + 1);
}

int main() {
  shuffles<<<2, 128>>>();
  votes<<<1, 128>>>(filled(128, 0));
  scan<<<1, 128>>>();
  return done();
}
