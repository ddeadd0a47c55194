def solve(frames):  # frames x height x width, whole numbers in float32
    low = frames.amin(dim=(1, 2), keepdim=True)
    high = frames.amax(dim=(1, 2), keepdim=True)
    return (frames - low) / (high - low).clamp(min=1)
