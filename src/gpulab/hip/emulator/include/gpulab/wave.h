// Operations that threads do together: barriers, votes and shuffles.
#pragma once
#include <gpulab/kernel.h>

namespace gpulab {

enum class Op { Index, Up, Down, Xor, Ballot, Sync };
typedef unsigned long long Mask;

// Waits for the lanes of the wave that reach the same call. `mask` is null for the forms that take none.
uint64_t wave_op(Op op, uint64_t value, int lane_argument, int width, const Mask* mask);
// Returns how many of the block's threads passed a true predicate.
int barrier(int predicate);
unsigned lane_id();

}  // namespace gpulab

#ifndef GPULAB_RUNTIME
namespace gpulab {

template <class T>
GPULAB_INLINE T shuffle(Op op, T value, int lane_argument, int width, const Mask* mask) {
  union {
    uint64_t bits;
    T value;
  } word = {0};
  word.value = value;
  word.bits = wave_op(op, word.bits, lane_argument, width, mask);
  return word.value;
}

template <class M>
GPULAB_INLINE Mask wide_mask(M mask) {
  static_assert(sizeof(M) == 8,
                "The mask must be a 64-bit integer on ROCm, even on a 32-lane GPU. "
                "Use the form without _sync, or pass __activemask().");
  return mask;
}

}  // namespace gpulab

#define GPULAB_SHUFFLE(T, name, op)                                                      \
  GPULAB_INLINE T name(T value, int lane_argument, int width = warpSize) {               \
    return gpulab::shuffle(gpulab::Op::op, value, lane_argument, width, nullptr);        \
  }                                                                                      \
  template <class M>                                                                     \
  GPULAB_INLINE T name##_sync(M mask, T value, int lane_argument, int width = warpSize) { \
    gpulab::Mask lanes = gpulab::wide_mask(mask);                                        \
    return gpulab::shuffle(gpulab::Op::op, value, lane_argument, width, &lanes);         \
  }
#define GPULAB_SHUFFLES(T)             \
  GPULAB_SHUFFLE(T, __shfl, Index)     \
  GPULAB_SHUFFLE(T, __shfl_up, Up)     \
  GPULAB_SHUFFLE(T, __shfl_down, Down) \
  GPULAB_SHUFFLE(T, __shfl_xor, Xor)
GPULAB_SHUFFLES(int)
GPULAB_SHUFFLES(unsigned)
GPULAB_SHUFFLES(long)
GPULAB_SHUFFLES(unsigned long)
GPULAB_SHUFFLES(long long)
GPULAB_SHUFFLES(unsigned long long)
GPULAB_SHUFFLES(float)
GPULAB_SHUFFLES(double)

GPULAB_INLINE gpulab::Mask __ballot(int predicate) {
  return gpulab::wave_op(gpulab::Op::Ballot, predicate != 0, 0, 0, nullptr);
}
GPULAB_INLINE gpulab::Mask __activemask() { return __ballot(1); }
GPULAB_INLINE int __any(int predicate) { return __ballot(predicate) != 0; }
GPULAB_INLINE int __all(int predicate) { return __ballot(!predicate) == 0; }

template <class M>
GPULAB_INLINE gpulab::Mask __ballot_sync(M mask, int predicate) {
  gpulab::Mask lanes = gpulab::wide_mask(mask);
  return gpulab::wave_op(gpulab::Op::Ballot, predicate != 0, 0, 0, &lanes);
}
template <class M>
GPULAB_INLINE int __any_sync(M mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
template <class M>
GPULAB_INLINE int __all_sync(M mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}

GPULAB_INLINE void __syncwarp() { gpulab::wave_op(gpulab::Op::Sync, 0, 0, 0, nullptr); }
template <class M>
GPULAB_INLINE void __syncwarp(M mask) {
  gpulab::Mask lanes = gpulab::wide_mask(mask);
  gpulab::wave_op(gpulab::Op::Sync, 0, 0, 0, &lanes);
}
GPULAB_INLINE unsigned __lane_id() { return gpulab::lane_id(); }

GPULAB_INLINE void __syncthreads() { gpulab::barrier(0); }
GPULAB_INLINE int __syncthreads_count(int predicate) { return gpulab::barrier(predicate); }
GPULAB_INLINE int __syncthreads_or(int predicate) { return gpulab::barrier(predicate) != 0; }
GPULAB_INLINE int __syncthreads_and(int predicate) { return gpulab::barrier(!predicate) == 0; }
#endif
