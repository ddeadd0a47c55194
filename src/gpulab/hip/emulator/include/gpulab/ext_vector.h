// What a type with clang's ext_vector_type is rewritten into: indexing, lists of values and element-wise arithmetic.
#pragma once
#include <gpulab/vector_types.h>

#include <initializer_list>

namespace gpulab {

template <class T, int N>
struct alignas(N * sizeof(T)) ExtVector {
  static_assert(N > 1 && !(N & (N - 1)), "The emulator does not support an ext_vector_type that is no power of two.");
  static constexpr unsigned alignment = N * sizeof(T) > 16 ? 16 : N * sizeof(T);
  T elements[N];

  ExtVector() = default;
  // As in clang, `= 1` fills every element, and `= {1}` only the first.
  ExtVector(T value) {
    for (T& element : elements) element = value;
  }
  ExtVector(std::initializer_list<T> values) : elements{} {
    for (size_t i = 0; i < values.size() && i < N; ++i) elements[i] = values.begin()[i];
  }
  GPULAB_INLINE ExtVector(const ExtVector& other) { copy_vector(this, &other, sizeof *this, alignment); }
  GPULAB_INLINE ExtVector& operator=(const ExtVector& other) {
    copy_vector(this, &other, sizeof *this, alignment);
    return *this;
  }

  GPULAB_INLINE T& operator[](int i) { return elements[i]; }
  GPULAB_INLINE const T& operator[](int i) const { return elements[i]; }

#define GPULAB_OPERATOR(op)                                \
  friend ExtVector operator op(ExtVector a, ExtVector b) { \
    for (int i = 0; i < N; ++i) a[i] = a[i] op b[i];       \
    return a;                                              \
  }                                                        \
  ExtVector& operator op## = (ExtVector other) { return *this = *this op other; }
  GPULAB_OPERATOR(+)
  GPULAB_OPERATOR(-)
  GPULAB_OPERATOR(*)
  GPULAB_OPERATOR(/)
#undef GPULAB_OPERATOR
};

}  // namespace gpulab
