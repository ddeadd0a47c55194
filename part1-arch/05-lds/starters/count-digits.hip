#include <hip/hip_runtime.h>

constexpr int THREADS = 256, DIGITS = 16;

// Right already. No thread touches the counters of another, so there is no barrier.
__global__ void count_digits(const int* digits, int* counts, int rows, int cols) {
  __shared__ int tally[THREADS][DIGITS];
  int t = threadIdx.x, col = blockIdx.x * THREADS + t;
  if (col >= cols) return;
  for (int digit = 0; digit < DIGITS; ++digit) tally[t][digit] = 0;
  for (int row = 0; row < rows; ++row) {
    int digit = digits[row * cols + col];
    tally[t][digit] += 1;
  }
  for (int digit = 0; digit < DIGITS; ++digit) counts[digit * cols + col] = tally[t][digit];
}

extern "C" void solve(const int* digits, int* counts, int rows, int cols) {
  count_digits<<<(cols + THREADS - 1) / THREADS, THREADS>>>(digits, counts, rows, cols);
}
