"""Dynamics that call back into Python, so that the same loop, compiled or not, can run any environment."""

import ctypes
import weakref
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from rlplay.arrays import Floats, Floats32, Ints
from rlplay.compilable import compilable
from rlplay.randomness import Stream
from rlplay.worlds.continuous import remember
from rlplay.worlds.foreign.faults import Fault, OffTape
from rlplay.worlds.foreign.host import Host
from rlplay.worlds.foreign.output import is_my_turn, turn
from rlplay.worlds.foreign.tape import BREAK, TERMINATED, TRUNCATED
from rlplay.worlds.world import CUT_OFF, FAILED, Outcome

SEEDS: Final = 2**31
_ADDRESS: Final = 0
_STATE: Final = 1
_FLAGS: Final = 2
_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int64)
_readers: dict[int, "Reader"] = {}


def call_back(address: int, request: int) -> None:
    """The compiler replaces this by a call of the C function at that address, which does the same."""
    reader = _readers[address]
    if is_my_turn():
        reader.serve(request)
    else:
        with turn(reader.host.log):
            reader.serve(request)


@compilable
class ForeignDynamics(NamedTuple):
    cursor: Ints  # the tape's next row, and the steps taken
    observation: Floats32
    previous: Floats32
    chance: Stream
    port: Ints
    reward: Floats
    signal: Ints

    def reset(self) -> int:
        """Each episode has a seed of its own, so that it can be played again without those before it."""
        call_back(int(self.port[_ADDRESS]), -1 - self.chance.below(SEEDS))
        return int(self.port[_STATE])

    def step(self, state: int, action: int) -> Outcome:
        remember(self.observation, self.previous)
        self.signal[0] = FAILED
        call_back(int(self.port[_ADDRESS]), action)
        terminated = bool(self.port[_FLAGS] == TERMINATED)
        return Outcome(int(self.port[_STATE]), float(self.reward[0]), terminated, False)

    def lasting(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("cursor", "observation", "previous", "chance")}


class Reader:
    """Serves one run: from the tape while it is behind the tape's end, and from the environment after."""

    def __init__(self, host: Host, dynamics: ForeignDynamics) -> None:
        self.host = host
        self.tables: Sequence[Floats] = ()  # where illegal actions are to be marked
        self.follows = False  # a twin only reads the tape
        self.stopped: BaseException | None = None  # why the latest request failed
        self.broke = False
        self.callback = _CALLBACK(self.serve)
        # Plain memory is several times quicker to write than a NumPy array.
        self._cursor, self._port, self._signal = (
            dynamics.cursor.data,
            dynamics.port.data,
            dynamics.signal.data,
        )
        self._reward: Any = dynamics.reward.data
        self._observation = dynamics.observation.view(np.uint8).data

    def serve(self, request: int) -> None:
        """Never raises, since compiled code could not pass that on."""
        if self.stopped:
            return
        host, cursor = self.host, self._cursor
        position, step = cursor[0], cursor[1] + (request >= 0)
        try:
            answer = self._recorded(position, request) if position < host.tape.end or self.follows else None
            reward, state, flags, observation = answer or host.extend(position, step, request)
        except BaseException as error:
            self.stopped, self._signal[0] = error, FAILED
            return
        cursor[0] = position + 1
        if flags == BREAK:
            self.broke = True
            return
        cursor[1], self._port[_STATE], self._port[_FLAGS], self._reward[0] = step, state, flags, reward
        self._signal[0] = CUT_OFF if flags == TRUNCATED else 0
        if observation:
            self._observation[:] = observation
        if host.world.states.masked:
            for table in self.tables:
                table[state][~host.world.states.legal[state]] = -np.inf

    def _recorded(self, position: int, request: int) -> tuple[float, int, int, bytes] | None:
        tape = self.host.tape
        if position and not tape.start <= position < tape.end:
            raise OffTape("That part of the environment's past is not on its tape.")
        row = tape[position]
        if row.request == request or row.flags == BREAK or self.follows:
            return row[2:]
        return None

    def settle(self) -> None:
        """After the loop: pass on whatever stopped it, unless that is a fault, which the host has kept."""
        stopped, self.stopped = self.stopped, None
        if stopped and not isinstance(stopped, Fault):
            raise stopped


def connect(host: Host, chance: Stream) -> ForeignDynamics:
    observation = np.zeros(len(host.world.axes), np.float32)
    cursor, port, signal = (np.zeros(size, np.int64) for size in (2, 3, 1))
    dynamics = ForeignDynamics(cursor, observation, observation.copy(), chance, port, np.zeros(1), signal)
    reader = Reader(host, dynamics)
    address = port[_ADDRESS] = ctypes.cast(reader.callback, ctypes.c_void_p).value or 0
    _readers[address] = reader
    # The reader holds no reference to this array, so it lives exactly as long as the dynamics do.
    weakref.finalize(dynamics.previous, _readers.pop, address)
    return dynamics


def reader_of(dynamics: ForeignDynamics) -> Reader:
    return _readers[int(dynamics.port[_ADDRESS])]
