"""A first look at an environment, by random play with a fixed seed, for what its spaces do not say."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from rlplay.arrays import Floats
from rlplay.worlds.foreign.actions import Actions
from rlplay.worlds.foreign.observations import LARGEST, Observations

BRIEF, THOROUGH = 3, 500
WIDEST = 1e6  # bounds further apart than this stand for "no bounds"


class Survey(NamedTuple):
    ranges: Floats  # [low or high, axis]: where each number usually lies
    has_masks: bool


def survey(env: Any, observations: Observations, actions: Actions) -> Survey:
    low, high = observations.low, observations.high
    # Grids of small codes are commonly declared as bytes.
    vague = observations.boxed & ((high - low > WIDEST) | (~observations.real & (high == 255)))
    rows, has_masks, chance, over = [], False, np.random.default_rng(0), True
    info: dict[str, Any] = {}
    # Whatever goes wrong here is left for the run to meet, at a step that can be inspected.
    with suppress(Exception, SystemExit):
        for attempt in range(THOROUGH if vague.any() else BRIEF):
            if over:
                (observation, info), over = env.reset(seed=attempt), False
            else:
                mask = actions.mask(info.get("action_mask", [1] * len(actions.labels)))
                action = int(chance.choice(np.flatnonzero(list(mask))))
                observation, _, terminated, truncated, info = env.step(actions.value(action))
                over = terminated or truncated
            has_masks |= "action_mask" in info
            if (np.abs(row := observations.row(observation)) < LARGEST).all():
                rows.append(row)
    seen = np.array(rows or [np.clip(0.0, low, high)])
    least, most = seen.min(axis=0), seen.max(axis=0)
    for field in observations.fields:
        if not observations.real[field.place.start]:
            least[field.place], most[field.place] = least[field.place].min(), most[field.place].max()
    # A policy that has learned something goes further than a random one.
    margin = np.where(most > least, (most - least) / 4 * observations.real, 1.0)
    low = np.where(vague, np.maximum(least - margin, low), low)
    high = np.where(vague, np.minimum(most + margin, high), high)
    return Survey(np.stack([low, np.where(high > low, high, low + np.maximum(1, np.abs(low)))]), has_masks)
