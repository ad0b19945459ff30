"""A run's greedy policy as an animated GIF."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import Image

from rlplay.debugger.moment import Moment
from rlplay.debugger.run import Run
from rlplay.debugger.session import Session, finish
from rlplay.files import replacing
from rlplay.scenes.camera import Camera, sight_of
from rlplay.scenes.frame import Frame
from rlplay.scenes.heat import SHADES, shade
from rlplay.scenes.palette import DARK, blend
from rlplay.scenes.shapes import Phrase
from rlplay.window.page import fitting_size, pixels
from rlplay.worlds.foreign.faults import Fault

WIDTH = 800
MOST_FRAMES = 300  # Pillow holds them all in memory
FEWEST_FRAMES = 20  # where episodes are short and differ, several are shown
PATIENCE = 30  # steps without a new state, after which a policy is taken to be going in circles
_STEP_MS, _MOTION_MS, _PAUSE_MS = 300, 40, 1200
_MOTION_STRIDE = 2  # steps a frame in the control tasks


def _moments(trial: Run) -> Iterator[Moment]:
    """Each is valid only until the next is asked for."""
    session, world = Session(trial), trial.world
    moving = world.kind == "continuous"
    # Where moves are chancy, coming back to the same states may be the best that any policy can do.
    certain = world.model is not None and bool((world.model.probability == 1).all())
    moment, seen, news = session.moment(), {trial.state}, 0
    yield moment
    while not certain or trial.step - news < PATIENCE:
        if not moment.ended:
            finish(session.play(trial.step + (_MOTION_STRIDE if moving else 1), trial.episodes + 1))
        elif trial.step + trial.episodes >= FEWEST_FRAMES or (world.model and world.model.deterministic):
            return
        else:
            finish(session.goto_beat(trial.step + 1, 0))
            yield session.moment()
            session.beat = None
            seen.clear()
        moment = session.moment()
        if moment.position not in seen:
            seen.add(moment.position)
            news = trial.step
        yield moment


def greedy_frames(run: Run) -> list[tuple[Frame, int]]:
    """Each with the milliseconds that it stays. The run is not disturbed."""
    camera, frames, ended = Camera(), list[tuple[Frame, int]](), False
    pace = _MOTION_MS if run.world.kind == "continuous" else _STEP_MS
    with suppress(Fault):  # the findings report it
        for _, moment in zip(range(MOST_FRAMES), _moments(run.greedy()), strict=False):
            frame, ended = camera.frame(moment.world, sight_of(moment, math.inf)), moment.ended
            frames.append(
                (frame._replace(caption=f"greedy  ·  {frame.caption}"), _PAUSE_MS if ended else pace)
            )
    if not ended:
        last = frames[-1][0]
        frames[-1] = last._replace(headline=[Phrase("no ending so far", "updated")]), _PAUSE_MS
    return frames


def _colours(first: Image.Image) -> Image.Image:
    """One set for all frames, so that nothing flickers: the theme's own, then whatever else the first has."""
    roles = [colour for colour in vars(DARK).values() if isinstance(colour, str)]
    theme = [blend(DARK.background, role, share) for role in roles for share in (0.25, 0.5, 0.75, 1)]
    theme += [shade(index / SHADES, DARK) for index in range(SHADES + 1)]
    others = first.quantize(256 - len(theme)).getpalette() or []
    colours = Image.new("P", (1, 1))
    colours.putpalette([*bytes.fromhex("".join(colour[1:] for colour in theme)), *others][: 3 * 255])
    return colours


def write_gif(run: Run, path: Path) -> None:
    frames, durations = zip(*greedy_frames(run), strict=True)
    size = fitting_size(frames[0], WIDTH)
    colours = _colours(Image.fromarray(pixels(frames[0], DARK, size)))
    first, *rest = (
        Image.fromarray(pixels(frame, DARK, size)).quantize(palette=colours, dither=Image.Dither.NONE)
        for frame in frames
    )
    with replacing(path) as file:
        first.save(
            file, "GIF", save_all=True, append_images=rest, duration=list(durations), loop=0, optimize=True
        )
