// Device math that libm lacks. The fast intrinsics are computed at full precision.
#pragma once
#include <hip/hip_runtime_api.h>
#include <math.h>

#include <cfloat>
#include <climits>

// glibc declares these names but does not export them.
#define __expf(x) expf(x)
#define __exp10f(x) exp10f(x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __powf(x, y) powf(x, y)
#define __sincosf(x, s, c) sincosf(x, s, c)

// Newer C libraries declare some of these themselves, hence the renaming.
#define rsqrtf gpulab_rsqrtf
#define rsqrt gpulab_rsqrt
#define sinpif gpulab_sinpif
#define cospif gpulab_cospif
GPULAB_INLINE float rsqrtf(float x) { return 1 / sqrtf(x); }
GPULAB_INLINE double rsqrt(double x) { return 1 / sqrt(x); }
GPULAB_INLINE float sinpif(float x) { return sin(M_PI * x); }
GPULAB_INLINE float cospif(float x) { return cos(M_PI * x); }
GPULAB_INLINE float normcdff(float x) { return erfc(-x * M_SQRT1_2) / 2; }
GPULAB_INLINE float fdividef(float x, float y) { return x / y; }
GPULAB_INLINE float __fdividef(float x, float y) { return x / y; }
GPULAB_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
GPULAB_INLINE float __fadd_rn(float x, float y) { return x + y; }
GPULAB_INLINE float __fsub_rn(float x, float y) { return x - y; }
GPULAB_INLINE float __fmul_rn(float x, float y) { return x * y; }
GPULAB_INLINE float __fdiv_rn(float x, float y) { return x / y; }
GPULAB_INLINE float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
GPULAB_INLINE float __frcp_rn(float x) { return 1 / x; }
GPULAB_INLINE float __fsqrt_rn(float x) { return sqrtf(x); }
GPULAB_INLINE float __frsqrt_rn(float x) { return rsqrtf(x); }

GPULAB_INLINE int __float2int_rn(float x) { return int(nearbyintf(x)); }
GPULAB_INLINE int __float2int_rz(float x) { return int(x); }
GPULAB_INLINE int __float2int_rd(float x) { return int(floorf(x)); }
GPULAB_INLINE int __float2int_ru(float x) { return int(ceilf(x)); }
GPULAB_INLINE float __int2float_rn(int x) { return float(x); }
GPULAB_INLINE float __uint2float_rn(unsigned x) { return float(x); }
GPULAB_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
GPULAB_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
GPULAB_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
GPULAB_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
GPULAB_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
GPULAB_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

GPULAB_INLINE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
GPULAB_INLINE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
GPULAB_INLINE unsigned __ffs(int x) { return __builtin_ffs(x); }
GPULAB_INLINE unsigned __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned long long __brevll(unsigned long long x) {
  x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
  x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
  x = (x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4;
  return __builtin_bswap64(x);
}
GPULAB_INLINE unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
GPULAB_INLINE int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
GPULAB_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
GPULAB_INLINE int __mulhi(int x, int y) { return int64_t(x) * y >> 32; }
GPULAB_INLINE unsigned __umulhi(unsigned x, unsigned y) { return uint64_t(x) * y >> 32; }

// Less specialised than std::min and std::max, so `using namespace std` stays unambiguous.
template <class A, class B>
auto min(A a, B b) -> decltype(a + b) {
  return b < a || a != a ? b : a;
}
template <class A, class B>
auto max(A a, B b) -> decltype(a + b) {
  return a < b || a != a ? b : a;
}
