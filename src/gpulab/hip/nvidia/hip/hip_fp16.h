// CUDA's __half and __half2 have the same names as HIP's.
#pragma once
#include <cuda_fp16.h>
#include <hip/hip_runtime.h>
