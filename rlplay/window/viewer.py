"""The window itself: it shows the latest frame, and passes keys back to the app."""

import pickle
import sys
from collections import deque
from contextlib import suppress
from threading import Thread

from rlplay.errors import UserError
from rlplay.scenes.frame import Frame
from rlplay.scenes.palette import DARK, LIGHT
from rlplay.window.page import draw
from rlplay.window.raster import pygame

SIZE, SMALLEST = (1120, 700), (320, 220)
FRAMES_A_SECOND = 30
INVISIBLE_DRIVERS = ("offscreen", "dummy")
KEYS = {" ": "space", "+": "plus", "=": "plus", "-": "minus"} | {key: key for key in "sneSNE"}
HINT = "space run    s beat    n step    e episode    S N E back    + − speed    esc close"


def _receive(latest: deque[tuple[Frame, bool]]) -> None:
    # A reader of its own: Python cannot shut down while another thread is waiting on sys.stdin.
    with suppress(EOFError, pickle.UnpicklingError), open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
        while True:
            latest.append(pickle.load(pipe))


def _open() -> pygame.Window:
    cure = "Over SSH, connect with ssh -X; or record the policy with rlplay run --gif."
    try:
        pygame.display.init()
        if pygame.display.get_driver() in INVISIBLE_DRIVERS:
            raise UserError(f"There is no display to open the window on. {cure}")
        window = pygame.Window("rlplay", SIZE, resizable=True, allow_high_dpi=True)
    except pygame.error as error:
        raise UserError(f"There is no display to open the window on ({error}). {cure}") from error
    window.minimum_size = SMALLEST
    return window


def watch() -> None:
    latest: deque[tuple[Frame, bool]] = deque(maxlen=1)
    receiver = Thread(target=_receive, args=(latest,), daemon=True)
    receiver.start()
    window, clock = _open(), pygame.time.Clock()
    pygame.key.set_repeat(350, 60)
    shown, space_held = None, False
    while receiver.is_alive():
        stale = False
        for event in pygame.event.get():
            pressed = event.key if event.type == pygame.KEYDOWN else None
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE) or pressed == pygame.K_ESCAPE:
                return
            # Holding a step key keeps stepping, but holding space must not start and stop the run.
            if pressed and event.unicode in KEYS and not (pressed == pygame.K_SPACE and space_held):
                print("key", KEYS[event.unicode], flush=True)
            if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_SPACE:
                space_held = event.type == pygame.KEYDOWN
            stale |= event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED)
        if latest:
            shown, stale = latest.pop(), True
        if shown and stale:
            (frame, dark), surface = shown, window.get_surface()
            surface.blit(draw(frame, DARK if dark else LIGHT, surface.get_size(), HINT))
            window.flip()
        clock.tick(FRAMES_A_SECOND)
