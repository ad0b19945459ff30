"""A level as a Gymnasium environment."""

import os
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from rlplay import catalog
from rlplay.agents.algorithm import generous_time_limit
from rlplay.errors import UserError, suggest
from rlplay.randomness import Purpose, Stream, stream
from rlplay.scenes.camera import TRAIL, Camera, Sight
from rlplay.scenes.letters import in_letters
from rlplay.scenes.palette import DARK
from rlplay.scenes.shapes import Moment
from rlplay.window import require
from rlplay.worlds.graph import GraphWorld
from rlplay.worlds.grid import GridWorld
from rlplay.worlds.world import World

Transition = tuple[float, int, float, bool]  # probability, next state, reward, terminated

_PICTURE_WIDTH = 640
_NOTHING = np.zeros(0, np.float32)


def _level(world: World) -> GridWorld | GraphWorld:
    if not isinstance(world, GridWorld | GraphWorld):
        raise UserError(f"{world.name}: not a level. Make it with gymnasium.make({world.name!r}).")
    return world


class LevelEnv(gymnasium.Env[Any, Any]):
    """States and actions are numbers; `world.label(state)` and `world.actions` give their names.

    An action that a state does not have is taken as the first one that it has. Standing still for nothing
    would be a new choice, and often the best: the level's optimal values would no longer hold.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"] if find_spec("pygame") else ["ansi"],
        "render_fps": 4,
    }

    def __init__(
        self,
        level: str | os.PathLike[str] | None = None,
        tiles: dict[str, str] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if level is None:
            raise UserError("Level-v0: no level given. Add level='cliff', or the path of a level file.")
        if render_mode == "rgb_array":
            require("render_mode='rgb_array'", "pygame")
        elif render_mode not in (None, "ansi"):
            raise UserError(
                f"{render_mode}: no such render mode. {suggest(render_mode, ['ansi', 'rgb_array'])}"
            )
        self.render_mode = render_mode
        self.world = self._first_world = _level(catalog.find(os.fspath(level), tiles).open())
        for warning in self.world.warnings:
            gymnasium.logger.warn("%s", warning)
        self.observation_space = Discrete(self.world.n_states)
        self.action_space = Discrete(len(self.world.actions))
        self.max_steps = self.world.max_steps or generous_time_limit(self.world)
        self._changes = {step: _level(world) for step, world in self.world.changes}
        self._camera = Camera()
        self._chance: Stream | None = None
        self._sight = Sight(Moment(0, _NOTHING), 0, 0, 0.0)
        self._time = 0

    @property
    def s(self) -> int:
        """The present state, by the name that Gymnasium's own tables use."""
        return self._sight.moment.state

    @cached_property
    def P(self) -> dict[int, dict[int, list[Transition]]]:
        """[state][action], for the world as it is now. A reward with noise is given by its mean."""
        model, actions = self.world.model, range(len(self.world.actions))
        columns = model.probability, model.next_state, model.reward, model.terminated
        rows: list[Transition] = list(zip(*(column.tolist() for column in columns), strict=True))

        def transitions(state: int, action: int) -> list[Transition]:
            outcomes = model.outcomes(state, self._taken_as(state, action))
            return rows[outcomes.start : outcomes.stop] or [(1.0, state, 0.0, True)]

        return {state: {a: transitions(state, a) for a in actions} for state in range(model.n_states)}

    @property
    def initial_state_distrib(self) -> Any:
        return self.world.model.start.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """A seed begins a new run, and so also turns back the clock of timed changes."""
        super().reset(seed=seed)
        episode, step = self._sight.episode, self._sight.step
        if seed is not None or self._chance is None:
            self._chance = stream(
                int(self.np_random.integers(2**63)) if seed is None else seed, Purpose.WORLD
            )
            self._enter(self._first_world)
            episode = step = 0
        self._sight, self._time = Sight(Moment(self._dynamics.reset(), _NOTHING), episode + 1, step, 0.0), 0
        return self.s, self._info()

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._chance is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        if action not in self.action_space:
            raise gymnasium.error.InvalidAction(
                f"There is no action {action!r}. Choose from 0 to {len(self.world.actions) - 1}."
            )
        before, state = self._sight, self.s
        taken = self._taken_as(state, int(action))
        next_state, reward, terminated, slipped = self._dynamics.step(state, taken)
        reward, terminated = float(reward), bool(terminated or self.world.terminal[state])
        self._time += 1
        truncated = self._time >= self.max_steps and not terminated
        if changed := self._changes.get(before.step + 1):
            self._enter(changed)
            if changed.terminal[next_state] and not (terminated or truncated):
                next_state = self._dynamics.reset()
        moment = Moment(next_state, _NOTHING, taken, reward, terminated or truncated)
        trail = [*before.trail, state][-TRAIL:]
        self._sight = Sight(
            moment, before.episode, before.step + 1, before.earned + reward, terminated, trail
        )
        info = self._info() | {"slipped": bool(slipped), "illegal_action": taken != int(action)}
        return next_state, reward, terminated, truncated, info

    def action_masks(self) -> Any:
        """The present state's actions, by the name that sb3-contrib's MaskablePPO looks for."""
        return self.world.legal[self.s].copy()

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return in_letters(self.world, self._sight.moment, self._camera)
        if self.render_mode == "rgb_array":
            from rlplay.window.page import pixels

            return pixels(self._camera.frame(self.world, self._sight), DARK, self._picture_size)
        return None

    @cached_property
    def _picture_size(self) -> tuple[int, int]:
        from rlplay.window.page import fitting_size

        return fitting_size(self._camera.frame(self.world, self._sight), _PICTURE_WIDTH)

    def _enter(self, world: GridWorld | GraphWorld) -> None:
        assert self._chance is not None
        if world is not self.world:
            vars(self).pop("P", None)
        self.world, self._dynamics = world, world.dynamics(self._chance)

    def _taken_as(self, state: int, action: int) -> int:
        legal = self.world.legal[state]
        return action if legal[action] else int(legal.argmax())

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks().astype(np.int8)}
