// __half and __half2. Each operation is computed wider and rounded once.
#pragma once
#include <hip/hip_runtime.h>

#include <type_traits>

namespace gpulab {
uint16_t half_bits(double value) noexcept;
float half_value(uint16_t bits) noexcept;
}  // namespace gpulab

// Like the vector types, these report their own copies.
#define GPULAB_COPIES(T)                                                                       \
  T() = default;                                                                               \
  GPULAB_INLINE T(const T& other) { gpulab::copy_vector(this, &other, sizeof(T), sizeof(T)); } \
  GPULAB_INLINE T& operator=(const T& other) {                                                 \
    gpulab::copy_vector(this, &other, sizeof(T), sizeof(T));                                   \
    return *this;                                                                              \
  }

struct __half {
  uint16_t bits;
  GPULAB_COPIES(__half)
  template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
  __half(T value) : bits(gpulab::half_bits(value)) {}
  operator float() const { return gpulab::half_value(bits); }
};

struct alignas(4) __half2 {
  __half x, y;
  GPULAB_COPIES(__half2)
  __half2(__half x, __half y) : x(x), y(y) {}
};
#undef GPULAB_COPIES

typedef __half half;
typedef __half2 half2;

inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline __half __int2half_rn(int x) { return x; }
inline float __half2float(__half x) { return x; }
inline int __half2int_rn(__half x) { return __float2int_rn(x); }
inline unsigned short __half_as_ushort(__half x) { return x.bits; }
inline short __half_as_short(__half x) { return x.bits; }
inline __half __ushort_as_half(unsigned short bits) {
  __half x;
  x.bits = bits;
  return x;
}
inline __half __short_as_half(short bits) { return __ushort_as_half(bits); }

inline __half2 make_half2(__half x, __half y) { return {x, y}; }
inline __half2 __halves2half2(__half x, __half y) { return {x, y}; }
inline __half2 __half2half2(__half x) { return {x, x}; }
inline __half2 __float2half2_rn(float x) { return {x, x}; }
inline __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline __half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
inline float2 __half22float2(__half2 v) { return {float(v.x), float(v.y)}; }
inline __half __low2half(__half2 v) { return v.x; }
inline __half __high2half(__half2 v) { return v.y; }
inline float __low2float(__half2 v) { return v.x; }
inline float __high2float(__half2 v) { return v.y; }

#define GPULAB_HALF_ARITHMETIC(op, name, name2)                                          \
  inline __half operator op(__half a, __half b) { return double(float(a)) op float(b); } \
  inline __half& operator op## = (__half & a, __half b) { return a = a op b; }           \
  inline __half name(__half a, __half b) { return a op b; }                              \
  inline __half2 operator op(__half2 a, __half2 b) { return {a.x op b.x, a.y op b.y}; }  \
  inline __half2& operator op## = (__half2 & a, __half2 b) { return a = a op b; }        \
  inline __half2 name2(__half2 a, __half2 b) { return a op b; }
GPULAB_HALF_ARITHMETIC(+, __hadd, __hadd2)
GPULAB_HALF_ARITHMETIC(-, __hsub, __hsub2)
GPULAB_HALF_ARITHMETIC(*, __hmul, __hmul2)
GPULAB_HALF_ARITHMETIC(/, __hdiv, __h2div)

#define GPULAB_HALF_COMPARISON(op, name)                                       \
  inline bool operator op(__half a, __half b) { return float(a) op float(b); } \
  inline bool name(__half a, __half b) { return a op b; }
GPULAB_HALF_COMPARISON(==, __heq)
GPULAB_HALF_COMPARISON(!=, __hneu)
GPULAB_HALF_COMPARISON(<, __hlt)
GPULAB_HALF_COMPARISON(<=, __hle)
GPULAB_HALF_COMPARISON(>, __hgt)
GPULAB_HALF_COMPARISON(>=, __hge)

inline __half operator-(__half x) { return -float(x); }
inline __half2 operator-(__half2 v) { return {-v.x, -v.y}; }
inline __half __hneg(__half x) { return -x; }
inline __half __habs(__half x) { return fabsf(x); }
inline bool __hne(__half a, __half b) { return a < b || a > b; }
inline bool __hisnan(__half x) { return x != x; }
inline __half __hmax(__half a, __half b) { return fmaxf(a, b); }
inline __half __hmin(__half a, __half b) { return fminf(a, b); }
inline __half __hfma(__half a, __half b, __half c) { return double(float(a)) * float(b) + float(c); }
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
inline __half hexp(__half x) { return expf(x); }
inline __half hlog(__half x) { return logf(x); }
inline __half hsqrt(__half x) { return sqrtf(x); }
inline __half hrsqrt(__half x) { return rsqrtf(x); }
inline __half hrcp(__half x) { return 1 / float(x); }

#define GPULAB_HALF_SHUFFLE(name)                                                    \
  inline __half name(__half x, int lane_argument, int width = warpSize) {            \
    return __ushort_as_half(name(unsigned(x.bits), lane_argument, width));           \
  }                                                                                  \
  inline __half2 name(__half2 v, int lane_argument, int width = warpSize) {          \
    unsigned bits = name(v.x.bits | unsigned(v.y.bits) << 16, lane_argument, width); \
    return {__ushort_as_half(bits), __ushort_as_half(bits >> 16)};                   \
  }
GPULAB_HALF_SHUFFLE(__shfl)
GPULAB_HALF_SHUFFLE(__shfl_up)
GPULAB_HALF_SHUFFLE(__shfl_down)
GPULAB_HALF_SHUFFLE(__shfl_xor)
