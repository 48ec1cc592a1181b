def experiment(random, has_dma):
    batch, m, n = random.choice([(8, 32, 256), (40, 40, 40), (500, 16, 4), (3, 100, 160)])
    axes = random.choice([[1, 0, 2], [2, 1, 0], [2, 0, 1]])
    sizes = {"batch": batch, "m": m, "n": n}
    return {"problem": {**sizes, "axes": axes, "complex": random.random() < 0.5}}
