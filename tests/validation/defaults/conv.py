def experiment(random, has_dma):
    sizes = [(32768, 64, 1), (2048, 8, 32), (1000, 300, 4), (32, 9, 2000)]
    if not has_dma:
        sizes = [(4096, 32, 1), (512, 8, 16), (300, 100, 2), (32, 9, 100)]
    n, taps, channels = random.choice(sizes)
    problem = {"n": n, "taps": taps, "channels": channels, "complex": random.random() < 0.3}
    problem["mode"] = random.choice(["full", "same", "valid"])
    problem["decimate"] = random.choice([1, 1, 4])
    return {"problem": problem}
