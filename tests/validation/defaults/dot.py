def experiment(random, has_dma):
    n, batch = random.choice([(65536, 1), (4096, 20), (500, 200), (16, 4000)])
    return {"problem": {"n": n, "batch": batch}}
