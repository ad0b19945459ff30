"""A world as it looks before anything is learned."""

from typing import Any, cast

import numpy as np
from textual import events

from rlplay.randomness import Purpose, stream
from rlplay.ui.board import BoardView
from rlplay.ui.cells import Marks, plain_layer
from rlplay.ui.graph import draw_graph
from rlplay.ui.pictures import draw_picture, has_picture
from rlplay.ui.pictures.foreign import draw_foreign
from rlplay.ui.surface import Surface
from rlplay.worlds.world import World


class Preview(Surface):
    world: World | None = None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.present(self.world))

    def on_resize(self, event: events.Resize) -> None:
        self.present(self.world)

    def present(self, world: World | None) -> None:
        self.world, canvas = world, self.blank()
        if world and world.foreign:
            draw_foreign(canvas, cast(Any, world).first_picture(), "", [])
        elif world and canvas.width and canvas.height:
            dynamics = world.dynamics(stream(0, Purpose.WORLD))
            state = dynamics.reset()
            board, marks = world.board(state), Marks(agent=state)
            if has_picture(world):
                draw_picture(canvas, world, state, dynamics.observation, None, None, False)
            elif board:
                fits = board.states.shape[0] <= canvas.height and 2 * board.states.shape[1] <= canvas.width
                BoardView(closer=0 if fits else -99).draw(canvas, world, board, plain_layer(world), marks)
            else:
                draw_graph(
                    canvas,
                    world,
                    plain_layer(world),
                    lambda s: np.full(world.legal[s].shape, np.nan),
                    marks,
                    state,
                )
        self.show(canvas)
