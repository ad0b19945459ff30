"""What the window costs the app for each frame, and what drawing that frame costs the window's process."""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run
from rlplay.debugger.session import Session, finish
from rlplay.scenes.camera import Camera, sight_of
from rlplay.scenes.palette import DARK
from rlplay.window.page import draw
from rlplay.window.viewer import SIZE


def measure(env: str, algorithm: str) -> None:
    session, camera = Session(Run(recipe(env, algorithm), "interpreted")), Camera()
    finish(session.goto(1500))
    taking, drawing = [], []
    for _ in range(31):
        finish(session.next_step())
        moment, started = session.moment(), perf_counter()
        frame = camera.frame(moment.world, sight_of(moment))
        taken = perf_counter()
        draw(frame, DARK, SIZE)
        taking.append(taken - started)
        drawing.append(perf_counter() - taken)
    app, window = 1000 * median(taking), 1000 * median(drawing)
    print(f"{Path(env).stem:12} {algorithm:11} app {app:5.2f} ms   window {window:3.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as folder:
        huge = Path(folder, "1000x1000.txt")
        huge.write_text("S" + "\n".join(["." * 1000] * 1000)[1:-1] + "G")
        for env in ("cliff", "student", str(huge)):
            measure(env, "q-learning")
    for env in ("four-rooms", "CartPole-v1"):
        measure(env, "dqn")


if __name__ == "__main__":
    main()
