// The few names that the emitted GEMM takes from TileLang's own headers, which need a ROCm installation.
#pragma once
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#define __fp16 _Float16
using uchar = unsigned char;
using half_t = _Float16;
using float16x4 = _Float16 __attribute__((vector_size(8)));
using float32x4 = float __attribute__((vector_size(16)));

__device__ inline unsigned __pack_half2(half_t low, half_t high) {
  return __builtin_bit_cast(unsigned short, low) | unsigned(__builtin_bit_cast(unsigned short, high)) << 16;
}
