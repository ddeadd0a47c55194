#include <hip/hip_fp16.h>

#include "expect.h"

__global__ void halves(__half* data) {
  __shared__ __half tile[64];
  int t = threadIdx.x;
  tile[t] = data[t];
  __syncthreads();
  __half twice = __hadd(tile[63 - t], tile[63 - t]), neighbour = __shfl_xor(twice, 1);
  EXPECT(__half2float(twice) == 2 * (63 - t) && float(neighbour) == 2 * (63 - (t ^ 1)));
  data[t] = twice * __float2half(0.5f);
  __syncthreads();
  float2 pair = __half22float2(__hmul2(reinterpret_cast<__half2*>(data)[t / 2], __floats2half2_rn(1, 2)));
  EXPECT(pair.x == 63 - t / 2 * 2 && pair.y == 2 * (62 - t / 2 * 2));
  EXPECT(__half2float(__float2half(2049 + t / 64)) == 2048 && isinf(__half2float(__float2half(65520 + t))));
}

int main() {
  std::vector<__half> host;
  for (int i = 0; i < 64; ++i) host.push_back(__float2half(i));
  halves<<<1, 64>>>(to_device(host));
  return done();
}
