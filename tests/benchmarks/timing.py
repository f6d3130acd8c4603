import time


def timed(work, repeats=3):
    """The best time of several, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def print_table(head, rows):
    print(f"\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def against(ratio, target, at_most=False):
    met = ratio <= target if at_most else ratio >= target
    return f"{ratio:.3g} (target {target:g}{'' if met else ', missed'})"
