"""Which states can be got to, and from which an episode can end."""

import numpy as np

from rlplay.arrays import Bools
from rlplay.worlds.model import Model
from rlplay.worlds.solving.links import links_of
from rlplay.worlds.solving.paths import can_end, spread


def reachable(model: Model) -> Bools:
    """[state]: some episode can be there, if only as it ends."""
    source, goes_on = model.pair // model.n_actions, ~model.terminated
    found = spread(source[goes_on], model.next_state[goes_on], model.start > 0)
    found[model.next_state[found[source]]] = True
    return found


def can_finish(model: Model) -> Bools:
    """[state]: it is terminal, or some actions have a chance of ending the episode from there."""
    links = links_of(model)
    return can_end(links, links.reward > -np.inf)
