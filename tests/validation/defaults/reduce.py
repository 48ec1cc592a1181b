def experiment(random, has_dma):
    batch, m, n, axis = random.choice(
        [(1, 1, 100000, 2), (8, 64, 129, 0), (1, 8000, 8, 2), (1, 400, 200, 1), (2, 100, 500, 2)]
    )
    sizes = {"batch": batch, "m": m, "n": n}
    return {"problem": {**sizes, "axis": axis, "op": random.choice(["sum", "mean", "max"])}}
