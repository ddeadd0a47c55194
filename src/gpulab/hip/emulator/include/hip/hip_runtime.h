// HIP as the emulator provides it. rewrite/ deals with what a header cannot: the qualifiers below,
// which survive preprocessing for its sake, and the <<<>>> syntax.
#pragma once

// First, because libc++ asks about attributes whose names are macros below.
#include <cstddef>

#define __HIPCC__ 1
#define __HIP_PLATFORM_AMD__ 1
#define GPULAB_EMULATOR 1

#define __global__ __global__
#define __device__ __device__
#define __constant__ __constant__
#define __managed__ __managed__
#define __shared__ __shared__
#define __host__
#define __forceinline__ inline
#define __noinline__  // empty, so that the library's __attribute__((__noinline__)) still parses
#define __align__(bytes) __attribute__((aligned(bytes)))

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, grid, block, lds_bytes, stream, ...) \
  kernel<<<(grid), (block), (lds_bytes), (stream)>>>(__VA_ARGS__)

#include <gpulab/atomics.h>
#include <gpulab/ext_vector.h>
#include <gpulab/kernel.h>
#include <gpulab/math.h>
#include <gpulab/matrix.h>
#include <gpulab/vector_types.h>
#include <gpulab/wave.h>
#include <hip/hip_runtime_api.h>

// libc is not instrumented, so these go through versions that the emulator sees.
#define memcpy gpulab_memcpy
#define memset gpulab_memset

// g++ has _Float16 from version 12 on.
#ifndef __FLT16_MAX__
typedef struct __half _Float16;
#include <hip/hip_fp16.h>
#endif
