// The example variant. Yours differs: `gpulab variant my-gemm` states it.
#include <hip/hip_runtime.h>

constexpr int PERIOD = 29, SCALE = 469, OFFSET = 598;
constexpr int TILE = 16;

__device__ float ending(float x) { return fminf(x, 0); }

__global__ void product(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  float sum = 0;
  for (int first = 0; first < k; first += TILE) {
    int a_i = first + x, b_i = first + y;
    bool counts = a_i < k && a_i % PERIOD != PERIOD - 1;
    a_tile[y][x] = row < m && counts ? a[a_i * m + row] : 0;
    b_tile[y][x] = col < n && b_i < k ? b[col * k + b_i] : 0;
    __syncthreads();
    for (int i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // before the tiles are filled again
  }
  if (row < m && col < n) c[row * n + col] = ending(SCALE * sum + OFFSET);
}

extern "C" void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
  product<<<grid, dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
