def experiment(random, has_dma):
    batch, m, n = random.choice([(1, 1, 40000), (8, 32, 128), (500, 4, 16)])
    return {"problem": {"batch": batch, "m": m, "n": n, "axis": random.randrange(3)}}
