// Momentum, version 1: an array of structs. The lanes' masses lie 32 bytes apart, with six unwanted fields between.
#include <hip/hip_runtime.h>

struct Particle {
  float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void momentum(const Particle* particles, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = particles[i].mass * particles[i].vx;
}

// The benchmark passes the same particles in both layouts.
extern "C" void solve(const float* structs, const float* arrays, float* out, int n) {
  momentum<<<(n + 255) / 256, 256>>>(reinterpret_cast<const Particle*>(structs), out, n);
}
