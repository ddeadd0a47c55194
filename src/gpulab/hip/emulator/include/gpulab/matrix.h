// The matrix cores' 16x16x16 builtins, from half to float. Each compiles only for the architectures that have it.
#pragma once
#include <gpulab/kernel.h>

namespace gpulab {

enum class MatrixCore { None, Gfx9, Gfx11, Gfx12 };

// One lane's share of A, B and C. The instruction leaves its share of D = A B + C in `c`.
struct Fragments {
  MatrixCore core;
  const uint16_t *a, *b;
  float* c;
};
// Waits for the lanes of the wave that reach the same call.
void matrix_instruction(Fragments fragments) noexcept;

}  // namespace gpulab

#ifndef GPULAB_RUNTIME
#if defined(__GFX9__)
#define GPULAB_MATRIX_CORE Gfx9
#define GPULAB_MATRIX_BUILTIN "gfx9 has __builtin_amdgcn_mfma_f32_16x16x16f16"
#elif defined(__GFX11__)
#define GPULAB_MATRIX_CORE Gfx11
#define GPULAB_MATRIX_BUILTIN "gfx11 has __builtin_amdgcn_wmma_f32_16x16x16_f16_w32"
#elif defined(__GFX12__)
#define GPULAB_MATRIX_CORE Gfx12
#define GPULAB_MATRIX_BUILTIN "gfx12 has __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12"
#else
#define GPULAB_MATRIX_CORE None
#define GPULAB_MATRIX_BUILTIN "this one has none"
#endif

namespace gpulab {

template <class V, int COUNT, int BYTES>
constexpr bool holds = sizeof(V) == COUNT * BYTES && sizeof((*(V*)nullptr)[0]) == BYTES;

template <MatrixCore CORE, int HALVES, int FLOATS, bool PLAIN = true, class A, class B, class C>
C multiply_matrices(A a, B b, C c) {
  static_assert(CORE == MatrixCore::GPULAB_MATRIX_CORE,
                "This builtin belongs to another architecture: " GPULAB_MATRIX_BUILTIN
                ". Choose with #if defined(__GFX11__), __GFX12__ and __GFX9__.");
  static_assert(holds<A, HALVES, 2> && holds<B, HALVES, 2> && holds<C, FLOATS, 4>,
                "A and B are vectors of _Float16 and C of float: 16 and 8 of them on gfx11, 8 and 8 on gfx12, "
                "4 and 4 on gfx9.");
  static_assert(PLAIN, "The emulator does not support MFMA's broadcast modes. Pass 0, 0, 0.");
  matrix_instruction({CORE, (const uint16_t*)&a, (const uint16_t*)&b, (float*)&c});
  return c;
}

}  // namespace gpulab

#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32 ::gpulab::multiply_matrices<::gpulab::MatrixCore::Gfx11, 16, 8>
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12 ::gpulab::multiply_matrices<::gpulab::MatrixCore::Gfx12, 8, 8>
#define __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, cbsz, abid, blgp) \
  ::gpulab::multiply_matrices<::gpulab::MatrixCore::Gfx9, 4, 4, !((cbsz) | (abid) | (blgp))>(a, b, c)
#endif
