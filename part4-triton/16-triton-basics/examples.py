from gpulab.tritonkit.spec import Example


def matrix(rows, cols):
    import torch

    return torch.empty(rows, cols, device="meta")


EXAMPLES = [
    Example("kernels/copy_tiles.py", lambda module: module.solve(matrix(4096, 1024).T, matrix(1024, 4096))),
    Example("kernels/softmax_2_any_shape.py", lambda module: module.solve(matrix(999, 100), matrix(999, 100))),
    Example("kernels/softmax_2_any_shape.py", lambda module: module.solve(matrix(8, 50_257), matrix(8, 50_257))),
]
