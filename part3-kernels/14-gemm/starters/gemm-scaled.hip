#include <hip/hip_runtime.h>

__global__ void gemm(const float* a, const float* b, float* c, float alpha, float beta, int m, int n, int k) {
  // Your code: c = alpha a b + beta c, where a is m x k, b is k x n and c is m x n.
}

extern "C" void solve(const float* a, const float* b, float* c, float alpha, float beta, int m, int n, int k) {
  // Your launch.
}
