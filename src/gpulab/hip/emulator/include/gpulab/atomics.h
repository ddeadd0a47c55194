// Atomics and fences. One lane runs at a time, so an atomic is a plain update that the runtime knows about.
#pragma once
#include <hip/hip_runtime_api.h>

namespace gpulab {

enum class Atomic { Add, Sub, Exch, Min, Max, And, Or, Xor, Inc, Dec, CAS };

// Defined in the runtime, for the types listed below.
template <class T>
T atomic(Atomic op, T* address, T operand, T compare = T()) noexcept;
void fence(bool whole_device) noexcept;

}  // namespace gpulab

#define GPULAB_ATOMIC_INTEGERS(X) X(int) X(unsigned) X(unsigned long) X(unsigned long long)
#define GPULAB_ATOMIC_NUMBERS(X) GPULAB_ATOMIC_INTEGERS(X) X(float) X(double)

#define GPULAB_ATOMIC(T, op) \
  GPULAB_INLINE T atomic##op(T* address, T operand) { return gpulab::atomic(gpulab::Atomic::op, address, operand); }
#define GPULAB_ATOMIC_BITWISE(T) GPULAB_ATOMIC(T, And) GPULAB_ATOMIC(T, Or) GPULAB_ATOMIC(T, Xor)
#define GPULAB_ATOMIC_ARITHMETIC(T)                                                                                   \
  GPULAB_ATOMIC(T, Add)                                                                                               \
  GPULAB_ATOMIC(T, Sub) GPULAB_ATOMIC(T, Exch) GPULAB_ATOMIC(T, Min) GPULAB_ATOMIC(T, Max) GPULAB_INLINE T atomicCAS( \
      T* address, T compare, T value) {                                                                               \
    return gpulab::atomic(gpulab::Atomic::CAS, address, value, compare);                                              \
  }                                                                                                                   \
  GPULAB_INLINE T atomicAdd_system(T* address, T operand) { return atomicAdd(address, operand); }

GPULAB_ATOMIC_NUMBERS(GPULAB_ATOMIC_ARITHMETIC)
GPULAB_ATOMIC_INTEGERS(GPULAB_ATOMIC_BITWISE)
GPULAB_ATOMIC(long long, Min)
GPULAB_ATOMIC(long long, Max)
GPULAB_ATOMIC(unsigned, Inc)
GPULAB_ATOMIC(unsigned, Dec)
GPULAB_INLINE float unsafeAtomicAdd(float* address, float operand) { return atomicAdd(address, operand); }
GPULAB_INLINE double unsafeAtomicAdd(double* address, double operand) { return atomicAdd(address, operand); }

GPULAB_INLINE void __threadfence_block() { gpulab::fence(false); }
GPULAB_INLINE void __threadfence() { gpulab::fence(true); }
GPULAB_INLINE void __threadfence_system() { gpulab::fence(true); }
