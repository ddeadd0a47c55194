def solve(gpu, batches):
    copied = [None, None]
    for batch in range(batches):
        turn = batch % 2
        if copied[turn] is not None:
            gpu.wait(copied[turn])
        gpu.fill(turn, batch)
        copied[turn] = gpu.send(turn)
