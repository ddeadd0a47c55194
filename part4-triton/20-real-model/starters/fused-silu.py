import triton
import triton.language as tl


@triton.jit
def silu_times(gate_ptr, up_ptr, out_ptr, cols, BLOCK: tl.constexpr):
    pass  # out = gate * sigmoid(gate) * up


def solve(gate, up, out):
    rows, cols = out.shape
    silu_times[rows, triton.cdiv(cols, 1024)](gate, up, out, cols, BLOCK=1024)
