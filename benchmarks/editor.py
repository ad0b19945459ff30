"""How soon the editor answers a key, while a map is being solved: python -m benchmarks.editor"""

import asyncio
from statistics import median
from time import perf_counter, thread_time

from textual import events

from rlplay.catalog import Source
from rlplay.ui.editor.app import EditorApp

KEYS = ["space", "down", "up", "x"] * 25


async def measure(side: int) -> str:
    text = "\n".join(["S".ljust(side, "."), *["." * side] * (side - 2), "G".rjust(side, ".")])
    app = EditorApp(Source("open.txt", text, "open.txt"))
    bench, waits = app.editor.bench, []

    async def solved() -> None:
        while bench.solving:
            await asyncio.sleep(0.002)

    async with app.run_test(size=(120, 40)):
        await solved()
        bench.cursor, work = (1, 1), thread_time()
        for key in KEYS:
            # Timed from when the key was due, so that a stalled event loop counts.
            due = perf_counter() + 0.06
            await asyncio.sleep(0.06)
            before = bench.cursor, bench.level
            app.post_message(events.Key(key, None))
            while (bench.cursor, bench.level) == before or app.editor.paint_due:
                await asyncio.sleep(0.001)
            waits.append(1000 * (perf_counter() - due))
        work = 1000 * (thread_time() - work) / len(KEYS)
        await solved()
        began = perf_counter()
        app.editor.action_paint()
        await solved()
        solving = perf_counter() - began
    waits.sort()
    return f"| {side:,} | {work:.0f} ms | {median(waits):.0f} ms | {waits[94]:.0f} ms | {solving:.2f} s |"


def main():
    print("| side | processor time a key | median wait | 95th percentile | new values after |")
    for side in (10, 30, 100, 1000):
        print(asyncio.run(measure(side)), flush=True)


if __name__ == "__main__":
    main()
