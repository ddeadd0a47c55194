// What every rung shares. Each computes out = softmax(q k^T / sqrt(D)) v for each of `heads` separate problems.
// q, k, v and out are [heads][n][D]. The first padding[head] tokens are filler, which no query may see.
#pragma once
#include <hip/hip_runtime.h>

constexpr int D = 64;            // floats for each token
constexpr float SCALE = 0.125f;  // 1 / sqrt(D)

// The keys that one query may see: first <= key < end. There may be none.
struct Visible {
  int first, end;
  __device__ bool has(int key) const { return first <= key && key < end; }
};

__device__ inline Visible visible_to(int row, int n, int padding, bool causal) {
  return {padding, causal ? min(row + 1, n) : n};
}

// What to subtract from the scores. Until a row has seen a key its maximum is -inf, and -inf - -inf would be NaN.
__device__ inline float shift_for(float maximum) { return maximum == -INFINITY ? 0.0f : maximum; }

// What to multiply by at the end. A row that has seen no key has a sum of 0, and its output is defined to be 0.
__device__ inline float one_over(float sum) { return sum == 0.0f ? 0.0f : 1.0f / sum; }
