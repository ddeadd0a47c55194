def solve(gpu, batches):
    for batch in range(batches):
        gpu.fill(0, batch)
        gpu.send(0)
        gpu.synchronize()
