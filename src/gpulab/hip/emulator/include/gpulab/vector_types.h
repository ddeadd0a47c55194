// float4 and its relatives, with HIP's sizes, alignments and element-wise operators.
#pragma once
#include <hip/hip_runtime_api.h>

namespace gpulab {

// g++ calls no hook for a struct that is passed or returned by value, so vectors report their own copies.
void copy_vector(void* to, const void* from, unsigned bytes, unsigned alignment) noexcept;

template <class T, int N>
struct Elements;
template <class T>
struct Elements<T, 1> {
  T x;
};
template <class T>
struct alignas(2 * sizeof(T)) Elements<T, 2> {
  T x, y;
};
template <class T>
struct Elements<T, 3> {
  T x, y, z;
};
template <class T>
struct alignas(4 * sizeof(T)) Elements<T, 4> {
  T x, y, z, w;
};

template <class T, int N>
struct Vector : Elements<T, N> {
  // No load instruction needs more than 16 bytes of alignment.
  static constexpr unsigned alignment = alignof(Elements<T, N>) > 16 ? 16 : alignof(Elements<T, N>);

  Vector() = default;
  template <class... U, class = char[N == 1 + sizeof...(U) && N != 1 ? 1 : -1]>
  GPULAB_INLINE constexpr Vector(T first, U... rest) : Elements<T, N>{first, T(rest)...} {}
  // As in HIP, one value fills every element.
  explicit Vector(T value) { *this = all(value); }
  GPULAB_INLINE Vector(const Vector& other) { copy_vector(this, &other, sizeof *this, alignment); }
  GPULAB_INLINE Vector& operator=(const Vector& other) {
    copy_vector(this, &other, sizeof *this, alignment);
    return *this;
  }

  // Written without a loop, which would make the lanes wait for each other.
  template <class F>
  Vector combine(const Vector& other, F f) const {
    Vector result;
    result.x = f(this->x, other.x);
    if constexpr (N > 1) result.y = f(this->y, other.y);
    if constexpr (N > 2) result.z = f(this->z, other.z);
    if constexpr (N > 3) result.w = f(this->w, other.w);
    return result;
  }
  static Vector all(T value) {
    Vector zero{};
    return zero.combine(zero, [=](T, T) { return value; });
  }

#define GPULAB_OPERATOR(op)                                                 \
  friend Vector operator op(Vector a, Vector b) {                           \
    return a.combine(b, [](T p, T q) { return p op q; });                   \
  }                                                                         \
  friend Vector operator op(Vector a, T b) { return a op all(b); }          \
  friend Vector operator op(T a, Vector b) { return all(a) op b; }          \
  Vector& operator op## = (Vector other) { return *this = *this op other; } \
  Vector& operator op## = (T other) { return *this = *this op other; }
  GPULAB_OPERATOR(+)
  GPULAB_OPERATOR(-)
  GPULAB_OPERATOR(*)
  GPULAB_OPERATOR(/)
#undef GPULAB_OPERATOR
  friend Vector operator-(Vector a) {
    return a.combine(a, [](T p, T) { return -p; });
  }
  friend bool operator==(Vector a, Vector b) {
    bool same = true;
    a.combine(b, [&](T p, T q) { return same &= p == q, p; });
    return same;
  }
  friend bool operator!=(Vector a, Vector b) { return !(a == b); }
};

}  // namespace gpulab

// The make_ functions are templates so that only the vector types in use are instantiated.
#define GPULAB_VECTORS(name, T)          \
  typedef gpulab::Vector<T, 1> name##1;  \
  typedef gpulab::Vector<T, 2> name##2;  \
  typedef gpulab::Vector<T, 3> name##3;  \
  typedef gpulab::Vector<T, 4> name##4;  \
  template <class V = name##1>           \
  V make_##name##1(T x) {                \
    return V(x);                         \
  }                                      \
  template <class V = name##2>           \
  V make_##name##2(T x, T y) {           \
    return {x, y};                       \
  }                                      \
  template <class V = name##3>           \
  V make_##name##3(T x, T y, T z) {      \
    return {x, y, z};                    \
  }                                      \
  template <class V = name##4>           \
  V make_##name##4(T x, T y, T z, T w) { \
    return {x, y, z, w};                 \
  }
GPULAB_VECTORS(char, char)
GPULAB_VECTORS(uchar, unsigned char)
GPULAB_VECTORS(short, short)
GPULAB_VECTORS(ushort, unsigned short)
GPULAB_VECTORS(int, int)
GPULAB_VECTORS(uint, unsigned)
GPULAB_VECTORS(long, long)
GPULAB_VECTORS(ulong, unsigned long)
GPULAB_VECTORS(longlong, long long)
GPULAB_VECTORS(ulonglong, unsigned long long)
GPULAB_VECTORS(float, float)
GPULAB_VECTORS(double, double)

template <class T>
GPULAB_INLINE T __ldg(const T* address) {
  return *address;
}
#define __builtin_nontemporal_load gpulab_nontemporal_load  // clang has its own
#define __builtin_nontemporal_store gpulab_nontemporal_store
template <class T>
GPULAB_INLINE T __builtin_nontemporal_load(const T* address) {
  return *address;
}
template <class T, class U>
GPULAB_INLINE void __builtin_nontemporal_store(U value, T* address) {
  *address = value;
}
