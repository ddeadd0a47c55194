// The example variant. Yours differs: `gpulab variant my-layout` states it.
#include <hip/hip_runtime.h>

constexpr int SCALE = 469, OFFSET = 598, SLOPE = 3, PERIOD = 8;
constexpr int TILE = 32, STEP = 8;

__global__ void turn(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[TILE][TILE + 1];
  int first_row = blockIdx.y * TILE, first_col = blockIdx.x * TILE;
  for (int y = threadIdx.y; y < TILE; y += STEP) {
    int row = first_row + y, col = first_col + threadIdx.x;
    if (row >= rows || col >= cols) continue;
    tile[y][threadIdx.x] = (row + SLOPE * col) % PERIOD == 1 ? 0 : SCALE * in[row * cols + col] + OFFSET;
  }
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += STEP) {
    int row = first_row + threadIdx.x, col = first_col + y;
    if (row < rows && col < cols) out[(cols - 1 - col) * rows + row] = tile[threadIdx.x][y];
  }
}

extern "C" void solve(const float* in, float* out, int rows, int cols) {
  dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
  turn<<<grid, dim3(TILE, STEP)>>>(in, out, rows, cols);
}
