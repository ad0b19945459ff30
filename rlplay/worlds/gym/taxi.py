"""Taxi (Dietterich, 2000), from Gymnasium's table."""

from functools import cached_property

import numpy as np

from rlplay.arrays import Ints
from rlplay.worlds.gym.arguments import Arguments, Chance, Switch
from rlplay.worlds.gym.toy_text import model_of, original
from rlplay.worlds.table import TableWorld
from rlplay.worlds.world import Board

SIZE = 5
STOP_NAMES = "RGYB"
ABOARD = len(STOP_NAMES)  # the passenger's place, when it is not a stop
PICK_UP, DROP_OFF = 4, 5
_SHAPE = (SIZE, SIZE, len(STOP_NAMES) + 1, len(STOP_NAMES))


class TaxiArguments(Arguments, frozen=True, kw_only=True):
    is_rainy: Switch = False
    rainy_probability: Chance = 0.8
    fickle_passenger: Switch = False

    def __post_init__(self) -> None:
        if self.fickle_passenger:
            raise ValueError(
                "fickle_passenger depends on more than the state, so no table holds it. Leave it out."
            )


class Taxi(TableWorld):
    kind = "discrete"
    actions = ("0", "1", "2", "3", "4", "5")
    action_names = ("south", "north", "east", "west", "pick up", "drop off")
    action_symbols = ("↓", "↑", "→", "←", "P", "D")
    n_states = int(np.prod(_SHAPE))

    def __init__(self, arguments: TaxiArguments) -> None:
        env = original("Taxi-v4", arguments)
        _, _, passenger, destination = self.coordinates.T
        self.model = model_of(env, terminal=passenger == destination, intended=0)
        self.stops: list[tuple[int, int]] = list(env.locs)
        # The cells that have a wall on their east side. Gymnasium's map has a frame, and a gap between cells.
        self.walls: list[tuple[int, int]] = [
            (row, column) for row, column in np.argwhere(env.desc[1:-1, 2:-1:2] == b"|").tolist()
        ]

    @cached_property
    def coordinates(self) -> Ints:
        """Row, column, passenger and destination."""
        return np.indices(_SHAPE).reshape(len(_SHAPE), -1).T

    def label(self, state: int) -> str:
        return str(state)

    def title(self, state: int) -> str:
        row, column, passenger, destination = self.coordinates[state]
        place = "in" if passenger == ABOARD else STOP_NAMES[passenger]
        return f"({row},{column}) {place}→{STOP_NAMES[destination]}"

    def errand(self, state: int) -> str:
        _, _, passenger, destination = self.coordinates[state]
        if passenger == destination:
            return f"delivered to {STOP_NAMES[destination]}"
        place = "aboard" if passenger == ABOARD else f"at {STOP_NAMES[passenger]}"
        return f"passenger {place}, going to {STOP_NAMES[destination]}"

    def board(self, state: int) -> Board:
        _, _, passenger, destination = self.coordinates[state]
        states = np.arange(self.n_states).reshape(_SHAPE)[:, :, passenger, destination]
        numbers = [str(index) for index in range(SIZE)]
        return Board(states, self.errand(state), "row", "column", numbers, numbers)
