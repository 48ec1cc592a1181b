def experiment(random, has_dma):
    batch, m, n = random.choice([(1, 256, 256), (4, 32, 500), (1, 5000, 6), (2000, 4, 8)])
    return {"problem": {"batch": batch, "m": m, "n": n, "complex": random.random() < 0.5}}
