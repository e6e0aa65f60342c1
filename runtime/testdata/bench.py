"""Prints the best time of each piece of work. Run it with python3 and with bexec exec."""
import json
import re
import time

ROWS = [
    {"id": i, "title": f"Café product {i}", "price": i * 0.25, "tags": ["new", "sale"], "url": f"https://shop.example/p/{i}", "stock": i % 2 == 0}
    for i in range(36_000)
]
DOCUMENT = json.dumps(ROWS, ensure_ascii=False)  # 5 MB
ROWS = None
TEXT = "aé日😀," * 500_000  # 5.5 MB


def plain_loop():
    total = 0
    for i in range(1_000_000):
        if i % 3 == 0:
            total += i * 2
    return total


def calls():
    add = lambda a, b: a + b
    n = 0
    while n < 300_000:
        n = add(n, 1)


def containers():
    counts, rows = {}, []
    for i in range(200_000):
        key = f"k{i % 1000}"
        counts[key] = counts.get(key, 0) + 1
        rows.append((key.upper(), len(key)))
    return sorted(rows)[0], sum(n for _, n in rows if n > 2)


def exceptions():
    for text in ["1", "x"] * 50_000:
        try:
            int(text)
        except ValueError:
            pass


def json_loads():
    return len(json.loads(DOCUMENT))


def re_findall():
    return len(re.findall(r'"url": "(https://[^"]+)"', DOCUMENT))


def index_text():
    return sum(TEXT[i] == "a" and TEXT[i:i + 3] != "" for i in range(0, len(TEXT), 10))


if __name__ == "__main__":
    for work in (plain_loop, calls, containers, exceptions, json_loads, re_findall, index_text):
        times = []
        for _ in range(5):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        print(f"{work.__name__:<12} {min(times) * 1000:7.1f} ms")
