"""One agent in one world, going forwards."""

import copy
from bisect import bisect_right
from contextlib import nullcontext
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents import find_algorithm
from rlplay.agents.algorithm import Algorithm
from rlplay.agents.own.faults import AlgorithmError
from rlplay.arrays import Floats, Floats32, Ints, constant
from rlplay.debugger import carry
from rlplay.debugger.recipe import Interventions, Recipe
from rlplay.debugger.tether import Tether
from rlplay.engine.guarded import stepper_for
from rlplay.engine.loop import Orders
from rlplay.engine.state import Snapshot, grafted, mapped, restore, same, snapshot
from rlplay.engine.stepper import FOREVER, Mode
from rlplay.engine.tally import Tally, tally
from rlplay.errors import UserError
from rlplay.events import NONE, NoRecorder, Recorder, recorder
from rlplay.parts.buffer import Buffer
from rlplay.parts.schedule import Schedule
from rlplay.parts.settings import SETTINGS, Settings
from rlplay.randomness import Purpose, Stream, stream
from rlplay.worlds.foreign.dynamics import ForeignDynamics
from rlplay.worlds.foreign.faults import Fault
from rlplay.worlds.world import Dynamics, World

# Short enough for Ctrl+C to be prompt.
SLICE_SECONDS = 0.02


class Parts(NamedTuple):
    world: Dynamics
    agent: Any
    tally: Tally


class Run:
    _algorithm_error: AlgorithmError | None

    def __init__(
        self,
        recipe: Recipe,
        mode: Mode = "auto",
        world: World | None = None,
        *,
        prepared: bool = False,
        follows: bool = False,
        algorithm: Algorithm | None = None,
    ) -> None:
        """`world` is the recipe's own, for callers that have it open already.

        If it is `prepared`, it is some run's `first_world`, and a foreign one's tape is shared with that run.
        """
        self.algorithm = algorithm or find_algorithm(recipe.algorithm)
        world = world or recipe.source.open()
        self.first_settings = self.algorithm.settings(world, recipe.settings)
        if not prepared:
            world = (world.with_bins(self.first_settings["bins"]) if world.bins else world).for_run()
        self.first_world = world
        self.recipe, self.mode, self.learning = recipe, mode, True
        self.world, self.settings = self.first_world, self.first_settings
        self.parts = self._build()
        self._begin(follows)
        self._interventions = Interventions()
        self._stops = self._find_stops()
        self._tunes: tuple[Any, ...] = ()
        self.fast = stepper_for((*self.parts, NoRecorder()), mode)
        self.recording = stepper_for((*self.parts, self.recorder(1)), mode)

    @property
    def agent(self) -> Any:
        return self.parts.agent

    @property
    def tabular(self) -> bool:
        """Whether the agent keeps its values in a table, and not in a network."""
        return hasattr(self.agent.q, "values")

    @property
    def tally(self) -> Tally:
        return self.parts.tally

    @property
    def step(self) -> int:
        """How many steps have been taken."""
        return int(self.tally.place[0]["step"])

    @property
    def episodes(self) -> int:
        """How many episodes have ended."""
        return int(self.tally.place[0]["episodes"])

    @property
    def state(self) -> int:
        """Where the next step starts."""
        return int(self.tally.place[0]["state"])

    @property
    def fault(self) -> Fault | None:
        """Why the user's environment or algorithm cannot go beyond some step, which may lie ahead."""
        return self._algorithm_error or (self.tether.host.fault if self.tether else None)

    @property
    def earliest_step(self) -> int:
        """From which a checkpoint can still be played on."""
        return self.tether.host.tape.earliest_step if self.tether else 0

    @property
    def not_compiled(self) -> str:
        """A note on why a user's own agent runs as plain Python, once that is known."""
        reason = self.fast.loop.refusal or self.recording.loop.refusal
        return reason and f"{self.algorithm.title} runs as plain Python, not compiled: {reason}."

    @property
    def interventions(self) -> Interventions:
        return self._interventions

    @interventions.setter
    def interventions(self, interventions: Interventions) -> None:
        """They must agree with the steps taken so far."""
        self._interventions, self._algorithm_error = interventions, None
        self._stops = self._find_stops()
        self._configure()

    def action_values(self, states: Ints | None = None, observations: Floats32 | None = None) -> Floats:
        """Q as [state, action]; illegal actions have minus infinity. A network sees each bin's centre."""
        states = np.arange(self.world.n_states) if states is None else states
        if self.tabular:
            return np.array(self.agent.q.values[states])
        with np.errstate(all="ignore"):
            seen = self.world.centres(states) if observations is None else observations
            values: Floats = self.agent.q.predict(states, seen)
        values[self.world.terminal[states]] = 0.0
        return values

    def recorder(self, steps: int, events: int = 0) -> Recorder:
        axes = len(self.parts.world.observation)
        return recorder(steps, axes, events, self.algorithm.most_events(self.roomiest_settings))

    def advance(
        self,
        until_step: int = FOREVER,
        until_episode: int = FOREVER,
        record: Recorder | None = None,
        seconds: float = np.inf,
    ) -> None:
        """Go on to that many steps or ended episodes, until `record` is full, or for about that long.

        A step at which the environment fails raises Fault; given `seconds`, only if it is the very next.
        """
        stepper, deadline = self.recording if record else self.fast, perf_counter() + seconds
        began = self.step
        while self.step < until_step and self.episodes < until_episode and not (record and record.full()):
            step, drives = self.step, self._interventions.drives
            if (fault := self.fault) and fault.step == step + 1:
                if step > began and seconds < np.inf:
                    break
                raise fault
            stepper.consider_compiling(until_step - step)
            stop = self._stops[bisect_right(self._stops, step)]
            end = min(until_step, stop, step + stepper.steps_in(min(seconds, SLICE_SECONDS)))
            driven = drives.get(step + 1, NONE), drives.get(step + 2, NONE)
            if self.tether:
                end = min(end, fault.step - 1) if fault and fault.step > step else end
                # After a dropped episode, the user's action may have been meant for another state.
                if driven[0] != NONE and not self.world.legal[self.state, driven[0]]:
                    driven = NONE, driven[1]
            orders = Orders(end, until_episode, self.settings["max_steps"], self.learning, *driven)
            try:
                with self.tether.turn() if self.tether else nullcontext():
                    stepper.run(*self.parts, record or NoRecorder(), orders)
            except AlgorithmError as error:
                self._algorithm_error = error
            if self.step == stop:
                self._cross_boundary()
            if perf_counter() >= deadline and self.step > step:
                break

    def snapshot(self) -> Snapshot:
        return snapshot(self.parts)

    def restore(self, saved: Snapshot) -> None:
        restore(self.parts, saved)
        self._configure()
        if self.tether:
            self.tether.mark_illegal()

    def agrees_with(self, saved: Snapshot) -> bool:
        """Whether this is that state. The run is left in that one."""
        if not self.tether:
            return same(self.snapshot(), saved)
        self.tether.mark_illegal()
        mine = self.snapshot()
        self.restore(saved)
        # Choosing the action of a step that then failed has used up random numbers.
        return same(*({k: v for k, v in s.items() if "chance" not in k} for s in (mine, self.snapshot())))

    def twin(self) -> "Run":
        """A run with the same recipe and interventions, at step 0."""
        if self.learning:
            twin = Run(
                self.recipe,
                self.mode,
                self.first_world,
                prepared=True,
                follows=True,
                algorithm=self.algorithm,
            )
        else:
            twin = self._trial(self.world, follows=True)
        twin.interventions = self._interventions
        return twin

    def greedy(self) -> "Run":
        """The present policy from a new episode, without exploring or learning. This run is not disturbed."""
        return self._trial(self.world.for_trial(), follows=False)

    def _trial(self, world: World, follows: bool) -> "Run":
        def detach(part: Any) -> Any:
            if isinstance(part, Stream):
                return stream(self.recipe.seed, Purpose.EVALUATION, Purpose.EXPLORATION)
            if isinstance(part, Buffer):
                return part._replace(added=np.zeros(1, np.int64), chance=detach(part.chance))
            if world is not self.world and isinstance(part, np.ndarray) and part.base is self.world.legal:
                return constant(world.legal, np.bool_)
            return part.copy() if isinstance(part, np.ndarray) and part.flags.writeable else None

        trial = copy.copy(self)
        dynamics = world.dynamics(stream(self.recipe.seed, Purpose.EVALUATION, Purpose.WORLD))
        trial.world, trial.parts = world, Parts(dynamics, mapped(self.agent, detach), tally(0))
        trial._begin(follows)
        trial.learning, trial._interventions, trial._stops = False, Interventions(), [FOREVER]
        trial.fast, trial.recording = copy.copy(self.fast), copy.copy(self.recording)
        return trial

    def tuned(self, settings: Settings, step: int, typed: dict[str, str]) -> Settings:
        """`settings` with some changed after `step`. A ramp starts from there."""
        if not self.learning:
            raise UserError(
                "Nothing is learned while the greedy policy is on trial. Go back to training to tune."
            )
        checked = self.algorithm.settings(self.first_world, typed)
        if fixed := [name for name in typed if not SETTINGS[name].tunable]:
            raise UserError(f"{fixed[0]}: cannot change in mid-run. Start a new run to change it.")
        changed = {name: checked[name] for name in typed}
        ramps = {name: v._replace(origin=step) for name, v in changed.items() if isinstance(v, Schedule)}
        return settings | changed | ramps

    def take_over(self, old: "Run") -> None:
        """From step 0, go on where `old` is in another version of the level, in a new episode."""
        self.interventions = Interventions(old.interventions.up_to(old.step).tunes)
        restore(self.tally, snapshot(old.tally))
        place = self.tally.place[0]
        place["state"], place["time"], place["earned"] = 0, 0, 0.0
        self._cross_boundary()
        place["state"] = self.parts.world.reset()
        carry.into_edited_world(old.agent, old.world, self.agent, self.world)

    def _begin(self, follows: bool) -> None:
        self._algorithm_error = None
        dynamics = self.parts.world
        foreign = isinstance(dynamics, ForeignDynamics) and dynamics
        self.tether = Tether(foreign, self.agent, self.tally, follows) if foreign else None
        with self.tether.turn() if self.tether else nullcontext():
            self.tally.place["state"] = dynamics.reset()

    def _build(self) -> Parts:
        dynamics = self.world.dynamics(stream(self.recipe.seed, Purpose.WORLD))
        return Parts(
            dynamics, self.algorithm.build(self.world, self.roomiest_settings, self.recipe.seed), tally(0)
        )

    @property
    def roomiest_settings(self) -> Settings:
        """With the longest time limit that a change of the level brings: an episode's store is sized once."""
        worlds = (self.first_world, *(change.world for change in self.first_world.changes))
        return self.settings | {"max_steps": max(self._settings_in(world)["max_steps"] for world in worlds)}

    def _settings_in(self, world: World) -> Settings:
        """A change of the level's gamma or time limit takes effect, unless the user has chosen another."""
        first, settings = self.first_world, self.first_settings
        changed = [name for name in ("gamma", "max_steps") if getattr(world, name) != getattr(first, name)]
        usual = self.algorithm.settings(first, {}) if changed else {}
        return settings | {name: getattr(world, name) for name in changed if settings[name] == usual[name]}

    def _find_stops(self) -> list[int]:
        """The steps at which a slice must end. A driven action also bears on the step before its own."""
        drives = (step - back for step in self._interventions.drives for back in (0, 1, 2))
        tunes = (tune.step for tune in self._interventions.tunes)
        return sorted({*drives, *tunes, *(change.step for change in self.first_world.changes), FOREVER})

    def _configure(self) -> None:
        """Put in force the world and settings that belong to the present step."""
        if not self.learning:
            return
        changed = [change.world for change in self.first_world.changes if change.step <= self.step]
        world = changed[-1] if changed else self.first_world
        tunes = tuple(tune for tune in self._interventions.tunes if tune.step <= self.step)
        if world is not self.world or tunes != self._tunes:
            self.world, self.settings, self._tunes = world, self._settings_in(world), tunes
            for tune in tunes:
                self.settings = self.tuned(self.settings, tune.step, tune.settings)
            self.parts = grafted(self._build(), self.parts)

    def _cross_boundary(self) -> None:
        before = self.world
        self._configure()
        if self.world is not before:
            carry.into_changed_world(*self.parts, before, self.world, self.settings.get("q0", 0.0))
