// Functions with many kinds of signature, declared in many ways.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cstdint>

using Index = size_t;
struct Pair {
  float first;
  double second;
};
enum class Mode { Add, Subtract };
#define API extern "C"

template <class T>
__global__ void multiply(T* data, T factor, Index n) {
  if (threadIdx.x < n) data[threadIdx.x] *= factor;
}
__global__ void widen(const __half* in, float* out, __half offset) { out[threadIdx.x] = __half2float(in[threadIdx.x] + offset); }
__global__ void gather(const int* in, int* out, int stride) { out[threadIdx.x] = in[threadIdx.x * stride]; }

API void scale(double* data, double factor, Index n) { multiply<<<1, 64>>>(data, factor, n); }

extern "C" {
__global__ void a_kernel() {}
__device__ int on_the_device() { return 0; }
static int helper() { return 41; }
int no_arguments() { return helper() + 1; }
void halves(const __half* in, float* out, __half offset, int n, hipStream_t stream) { widen<<<1, n, 0, stream>>>(in, out, offset); }
double mixed(signed char a, float b, int64_t c, bool d, unsigned e, double f, short g, Mode mode, int h, float i) {
  return (mode == Mode::Add ? 1 : -1) * (a + b + double(c) + d + e + f + g + h + i);
}
Pair swap_pair(Pair pair, int& calls, const char* text) { return calls += text[0], Pair{float(pair.second), pair.first}; }
void declared_first(const int* in, int* out, int stride, int n);
void never_defined();
}

void declared_first(const int* in, int* out, int stride, int n) { gather<<<1, n>>>(in, out, stride); }
void not_c() {}

#if 0
extern "C" void left_out() {}
#endif
namespace outer::inner {
extern "C" auto refused_launch() -> void { a_kernel<<<1, 4096>>>(); }
}  // namespace outer::inner
