// Three lines that look alike, and cost very different numbers of instructions.
#include <hip/hip_runtime.h>

__global__ void by_64(unsigned* x) { x[threadIdx.x] /= 64; }

__global__ void by_100(unsigned* x) { x[threadIdx.x] /= 100; }

__global__ void by_argument(unsigned* x, unsigned cols) { x[threadIdx.x] /= cols; }
