// Doubles one block's worth of floats. It spells out __global__ and threadIdx.x, so that it needs no header.
extern "C" __attribute__((global)) void twice(float* data) { data[__builtin_amdgcn_workitem_id_x()] *= 2; }
