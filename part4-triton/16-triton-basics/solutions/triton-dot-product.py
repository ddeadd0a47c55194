import triton
import triton.language as tl


@triton.jit
def dot_product(a_ptr, b_ptr, out_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    a = tl.load(a_ptr + i, mask=i < n, other=0.0)
    b = tl.load(b_ptr + i, mask=i < n, other=0.0)
    tl.atomic_add(out_ptr, tl.sum(a * b))


def solve(a, b, out):
    out.zero_()
    dot_product[(triton.cdiv(len(a), 4096),)](a, b, out, len(a), BLOCK=4096)
