"""The environment's own picture of any step: another instance is led there by the same seed and actions."""

from copy import deepcopy
from time import perf_counter
from typing import Any, NamedTuple

from rlplay.errors import UserError
from rlplay.worlds.foreign.host import Host
from rlplay.worlds.foreign.instance import Instance
from rlplay.worlds.foreign.output import turn

SHORT_PAST = 5000


class Sighting(NamedTuple):
    picture: Any = None  # text, pixels as [row, column, red green blue], or None
    observation: Any = None
    info: dict[Any, Any] | None = None
    note: str = ""  # why there is no picture
    behind: bool = False  # this is still some other step's; ask again


class Viewer:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._instance: Instance | None = None
        self._edition = -1
        self._latest: tuple[tuple[int, int] | None, Sighting] = None, Sighting()
        self._astray: set[int] = set()  # episodes, by their first row, that did not play the same

    def at(self, position: int, seconds: float = float("inf")) -> Sighting:
        """Just after that row of the tape. Call while the run holds still."""
        key, tape = (position, self.host.tape.edition), self.host.tape
        if self._latest[0] != key and tape.start <= position < tape.end:
            with turn(None):
                try:
                    sighting = self._look(position, perf_counter() + seconds)
                except UserError as error:
                    sighting = Sighting(note=str(error).splitlines()[-1])
            self._latest = None if sighting.behind else key, sighting
        return self._latest[1]

    def _look(self, position: int, deadline: float) -> Sighting:
        tape, live = self.host.tape, self.host.live
        if self._edition != tape.edition:
            self._instance, self._edition, self._astray = None, tape.edition, set()
        episode = tape.episode_start(position)
        # An environment that remembers things between episodes has to be played from the very start.
        for start in dict.fromkeys([episode, 0 if position < SHORT_PAST else episode]):
            if start is None or start < tape.start or start in self._astray:
                continue
            instance = self._ready(start, position)
            while instance.follows(tape, min(instance.position + 8, position + 1)):
                if instance.position > position:
                    return self._sighting(instance)
                if perf_counter() > deadline:
                    return self._sighting(instance)._replace(behind=True)
            self._instance = None
            self._astray.add(start)
        if live and live.position == position + 1:
            inner = getattr(live.env, "unwrapped", live.env)
            usual, inner.render_mode = getattr(inner, "render_mode", None), self.host.world.render_mode
            sighting, inner.render_mode = self._sighting(live), usual
            return sighting
        return Sighting(note="No picture: the same seed and actions did not lead back to this step.")

    def _ready(self, start: int, position: int) -> Instance:
        world, instance = self.host.world, self._instance
        if instance and start <= instance.position <= position + 1:
            return instance
        # Fresh, since a physics engine may carry traces of earlier episodes; and with states of its own.
        self._instance = Instance(world, world.states.copy(), world.render_mode)
        self._instance.position = start
        return self._instance

    def _sighting(self, instance: Instance) -> Sighting:
        picture, note = None, ""
        try:
            picture = deepcopy(instance.env.render()) if self.host.world.render_mode else None
        except Exception as error:  # a picture is never worth stopping for
            note = f"No picture: render raised {type(error).__name__}: {error}"
        return Sighting(picture, instance.observation, dict(instance.info), note)
