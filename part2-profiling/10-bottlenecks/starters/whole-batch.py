import torch


def stretch(frame):
    """Scale one frame so that it runs from 0 to 1. A flat frame becomes all 0."""
    low, high = frame.min(), frame.max()
    return (frame - low) / (high - low).clamp(min=1)


def solve(frames):  # frames x height x width, whole numbers in float32
    return torch.stack([stretch(frame) for frame in frames])
