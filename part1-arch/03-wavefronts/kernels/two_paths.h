// Two long computations that have no instruction in common.
#pragma once
#include <hip/hip_runtime.h>

constexpr int THREADS = 256, ROUNDS = 32;

__device__ inline float many_sines(float x) {
  for (int round = 0; round < ROUNDS; ++round) x = sinf(x);
  return x;
}

__device__ inline float many_tanhs(float x) {
  for (int round = 0; round < ROUNDS; ++round) x = tanhf(x);
  return x;
}
