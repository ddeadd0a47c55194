// IEEE half precision in software, rounding to nearest even. Not every g++ has _Float16.
#include <cmath>
#include <cstdint>

namespace gpulab {

uint16_t half_bits(double value) noexcept {
  uint16_t sign = std::signbit(value) << 15;
  double size = std::fabs(value);
  if (std::isnan(value)) return 0x7e00;
  if (size >= 65520) return sign | 0x7c00;
  int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  // The hidden bit of a normal number, and a carry out of the rounding, both add to the exponent.
  return sign | (((exponent + 14) << 10) + int(std::nearbyint(std::ldexp(size, 10 - exponent))));
}

float half_value(uint16_t bits) noexcept {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = exponent == 31 ? (fraction ? NAN : INFINITY)
               : exponent     ? std::ldexp(float(fraction + 1024), exponent - 25)
                              : std::ldexp(float(fraction), -24);
  return bits >> 15 ? -size : size;
}

}  // namespace gpulab
