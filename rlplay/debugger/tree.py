"""Recent episodes merged into one tree: those that began alike share a trunk."""

from dataclasses import dataclass, field

from rlplay.arrays import Records

EPISODES = 12


@dataclass(slots=True, eq=False)
class Node:
    """A state, whose children are actions, or an action, whose children are the states that it led to."""

    key: int  # the same from one step to the next
    state: int
    action: int | None = None
    ending: str = ""  # "terminated" or "truncated"
    count: int = 0
    reward: float = 0.0  # summed over the times that it was reached
    step: int = 0  # the latest step through it
    episode_end: tuple[int, float, str] = (0, 0.0, "")  # of that step's episode: step, return, ending
    children: dict[object, "Node"] = field(default_factory=dict)

    def child(self, label: object, state: int, action: int | None = None, ending: str = "") -> "Node":
        if label not in self.children:
            self.children[label] = Node(hash((self.key, label)), state, action, ending)
        node = self.children[label]
        node.count += 1
        return node


@dataclass
class Tree:
    roots: list[Node]
    path: list[Node]  # of the present episode
    episodes: int
    unrecorded: int  # steps at the start of the present episode that are too far back


def episode_tree(steps: Records, state: int, acted: bool) -> Tree:
    """Without `acted`, the last action has no outcome yet. `state` is for step 0."""
    top = Node(0, -1)
    if not len(steps):
        root = top.child(state, state)
        return Tree([root], [root], 1, 0)
    starts = (steps["time"] == 1).nonzero()[0][-EPISODES:].tolist() or [0]
    path: list[Node] = []
    for start, end in zip(starts, [*starts[1:], len(steps)], strict=True):
        episode = steps[start:end]
        last, pending = episode[-1], end == len(steps) and not acted
        ending = (
            ""
            if pending
            else "terminated"
            if last["terminated"]
            else "truncated"
            if last["truncated"]
            else ""
        )
        summary = (int(last["step"]), float(last["episode_return"]), ending)
        node = top.child(int(episode[0]["state"]), int(episode[0]["state"]))
        node.step, node.episode_end = int(episode[0]["step"]) - 1, summary
        path = [node]
        for step, action, reward, next_state in zip(
            *(episode[name].tolist() for name in ("step", "action", "reward", "next_state")), strict=True
        ):
            choice = node.child(action, node.state, action)
            choice.step, choice.episode_end = step, summary
            path.append(choice)
            if step == summary[0] and pending:
                break
            how = ending if step == summary[0] else ""
            node = choice.child((next_state, len(how)), next_state, None, how)
            node.reward += reward
            node.step, node.episode_end = step, summary
            path.append(node)
    return Tree(list(top.children.values()), path, len(starts), int(steps[starts[-1]]["time"]) - 1)
