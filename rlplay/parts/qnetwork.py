"""Action values predicted by a network."""

from collections.abc import Sized
from typing import NamedTuple

import numpy as np

from rlplay.arrays import Bools, Floats, Floats32, Ints, constant
from rlplay.compilable import compilable
from rlplay.errors import UserError
from rlplay.parts.inputs import Inputs, inputs
from rlplay.parts.network import Network, network, parameter_offsets
from rlplay.parts.values import ILLEGAL, ActionValues
from rlplay.randomness import Purpose, stream
from rlplay.worlds.world import World

MAX_NUMBERS = 20_000_000


@compilable
class QNetwork(NamedTuple):
    """To use it: `show` it a state for each row of a batch, call `net.forward`, then read each row `at`."""

    net: Network
    inputs: Inputs
    legal: Bools  # [state, action]
    terminal: Bools  # [state]
    actions: Sized

    def show(self, row: int, state: int, observation: Floats32) -> None:
        self.inputs.write(self.net.first(row + 1).inputs, row, state, observation)

    def at(self, row: int, state: int) -> ActionValues:
        outputs = self.net.last(row + 1).outputs
        for action in range(len(self.actions)):
            if not self.legal[state, action]:
                outputs[row, action] = 0.0 if self.terminal[state] else ILLEGAL
        return ActionValues(outputs, row, self.actions)

    def predict(self, states: Ints, observations: Floats32) -> Floats:
        """[state, action], for onlookers: the network's own workspace is left alone."""
        predicted = np.empty((len(states), len(self.actions)))
        rows = max(1, min(len(states), 1024, MAX_NUMBERS // int(self.net.sizes.sum())))
        net = self.net.with_room_for(rows)
        for start in range(0, len(states), rows):
            part = slice(start, start + rows)
            count = len(states[part])
            self.inputs.write_all(net.first(count).inputs, states[part], observations[part])
            net.forward(count)
            predicted[part] = net.last(count).outputs
        return np.where(self.legal[states], predicted, ILLEGAL)


def q_network(world: World, code: str, hidden: tuple[int, ...], batch: int, seed: int) -> QNetwork:
    shown = inputs(world, code)
    sizes = (shown.size, *hidden, len(world.actions))
    if (numbers := max(int(parameter_offsets(sizes)[-1]), batch * sum(sizes))) > MAX_NUMBERS:
        raise UserError(
            f"A network of {'x'.join(map(str, sizes))} with batches of {batch:,} needs {numbers:,} numbers; "
            f"the limit is {MAX_NUMBERS:,}. Lower 'hidden' or 'batch', or use inputs=coordinates."
        )
    return QNetwork(
        net=network(sizes, batch, stream(seed, Purpose.WEIGHTS)),
        inputs=shown,
        legal=constant(world.legal, np.bool_),
        terminal=constant(world.terminal, np.bool_),
        actions=constant(range(len(world.actions)), np.int64),
    )
