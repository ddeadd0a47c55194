#include <hip/hip_runtime.h>

constexpr int THREADS = 256, DIGITS = 16;

// All the counters of thread t lie in one bank, so a lane stays in its own whichever digit it meets.
__global__ void count_digits(const int* digits, int* counts, int rows, int cols) {
  __shared__ int tally[DIGITS][THREADS];
  int t = threadIdx.x, col = blockIdx.x * THREADS + t;
  if (col >= cols) return;
  for (int digit = 0; digit < DIGITS; ++digit) tally[digit][t] = 0;
  for (int row = 0; row < rows; ++row) {
    int digit = digits[row * cols + col];
    tally[digit][t] += 1;
  }
  for (int digit = 0; digit < DIGITS; ++digit) counts[digit * cols + col] = tally[digit][t];
}

extern "C" void solve(const int* digits, int* counts, int rows, int cols) {
  count_digits<<<(cols + THREADS - 1) / THREADS, THREADS>>>(digits, counts, rows, cols);
}
