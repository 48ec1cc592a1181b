def experiment(random, has_dma):
    n, batch = random.choice([(60000, 1), (640, 100), (12, 3000), (256, 8)])
    keys = {"type": random.choice(["float32", "int16"]), "output_type": "uint8"}
    return {"problem": {"n": n, "batch": batch, **keys}}
