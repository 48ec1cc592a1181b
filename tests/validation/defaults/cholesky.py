def experiment(random, has_dma):
    large = [(320, 1), (96, 6)] if has_dma else [(48, 1)]
    n, batch = random.choice([*large, (32, 40), (16, 128), (6, 1000)])
    return {"problem": {"n": n, "batch": batch, "complex": random.choice([False, True])}}
