"""Launches that no benchmark makes, so that they too are compiled for AMD."""

from gpulab.tritonkit.spec import Example


def train(module):
    """In bfloat16, with grouped heads, an odd length and no mask."""
    import torch

    q, k, v = (torch.empty(1, h, 999, 64, dtype=torch.bfloat16, device="meta", requires_grad=True) for h in (9, 3, 3))
    module.attention(q, k, v, causal=False).backward(q.detach())


EXAMPLES = [Example("kernels/trainable.py", train)]
