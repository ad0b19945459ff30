"""Breakpoint expressions: checked when typed, then evaluated on thousands of steps at once. Never `eval`."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from rlplay.arrays import Bools, Records
from rlplay.errors import UserError, suggest
from rlplay.events import COPY, STEP
from rlplay.worlds.world import World

MAX_LENGTH = 500
MAX_DEPTH = 60
READY_MADE = {
    "terminated or truncated": "an episode ends",
    "first_reward": "the run's first reward",
    "explored": "an exploring move",
    "greedy_changed": "a greedy action changes",
    "target_copied": "the target network is copied",
    "not_finite": "a value is not finite",
}
_ALLOWED = "use only arithmetic, comparisons, and, or, not, abs(x), min(x, y) and max(x, y)"
_RECORDED = (
    "step", "episode", "state", "action", "next_state", "reward", "terminated", "truncated", "explored",
    "td_error", "episode_return", "slipped", "greedy_changed",
)  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda value: np.abs(value),
    "min": lambda first, second, *more: reduce(np.minimum, (first, second, *more)),
    "max": lambda first, second, *more: reduce(np.maximum, (first, second, *more)),
}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: lambda value: 1.0 * (value == 0),
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Is: operator.eq, ast.IsNot: operator.ne,
    ast.In: np.isin, ast.NotIn: lambda value, options: ~np.isin(value, options),
}  # fmt: skip


def _own_numbers(world: Any) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]:
    """A Discrete's states and actions go by the environment's numbers, which need not start at 0."""
    if not world.foreign:
        return np.asarray, np.asarray
    first = int(world.actions[0]) if world.choices.is_plain_number else 0

    def state(states: Any) -> Any:
        return world.states.cells(states)[:, 0] if world.observations.is_plain_number else states

    return state, lambda actions: actions + first


def variables(world: World) -> dict[str, Callable[[Records], Any]]:
    found: dict[str, Callable[[Records], Any]] = {name: operator.itemgetter(name) for name in _RECORDED}
    found["first_reward"] = lambda steps: (steps["reward"] != 0) & ~steps["rewarded_before"]
    found["target_copied"] = lambda steps: steps["beats"] >> COPY & 1
    found["not_finite"] = lambda steps: ~np.isfinite(steps["td_error"] + steps["reward"])
    if world.foreign:
        state, action = _own_numbers(world)
        found["state"] = lambda steps: state(steps["state"])
        found["next_state"] = lambda steps: state(steps["next_state"])
        found["action"] = lambda steps: action(steps["action"])
    if world.kind == "grid":
        found["row"] = lambda steps: world.coordinates[steps["state"], 0]
        found["col"] = lambda steps: world.coordinates[steps["state"], 1]
        found["next_row"] = lambda steps: world.coordinates[steps["next_state"], 0]
        found["next_col"] = lambda steps: world.coordinates[steps["next_state"], 1]
    return found


def _options(op: ast.cmpop | None, term: ast.expr) -> list[ast.expr] | None:
    """The values listed after `in`."""
    if isinstance(op, ast.In | ast.NotIn) and isinstance(term, ast.Tuple | ast.List | ast.Set):
        return term.elts
    return None


def _state_called(world: World, label: str) -> int | None:
    states: Iterable[int] = range(world.n_states)
    if world.kind == "grid" and (cell := re.fullmatch(r"([0-9]{1,9}),([0-9]{1,9})", label)):
        # A map can have a million cells, and this is checked at each key.
        states = np.flatnonzero((world.coordinates == [int(cell[1]), int(cell[2])]).all(axis=1)).tolist()
    elif world.kind == "grid":
        states = range(world.n_states if world.label(0).isdigit() else 0)
    return next((state for state in states if world.label(state) == label), None)


class _Columns(SimpleEval):  # type: ignore[misc]
    """Python's logic, applied to whole columns. Every value is a float, so that True + True is 2."""

    nodes: dict[type[ast.AST], Callable[..., Any]]

    def __init__(self) -> None:
        super().__init__(operators=_OPERATORS, functions=_FUNCTIONS)
        usual = {kind: self.nodes[kind] for kind in (ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)}
        self.nodes = usual | {
            ast.Constant: lambda node: np.float64(node.value),
            ast.BoolOp: self._either,
            ast.Compare: self._compare,
            ast.IfExp: lambda node: np.where(*map(self._eval, (node.test, node.body, node.orelse))),
        }

    def _either(self, node: ast.BoolOp) -> Any:
        values = map(self._eval, node.values)
        if isinstance(node.op, ast.And):
            return reduce(lambda first, second: np.where(first, second, first), values)
        return reduce(lambda first, second: np.where(first, first, second), values)

    def _compare(self, node: ast.Compare) -> Any:
        left, result = self._eval(node.left), np.float64(1)
        for op, term in zip(node.ops, node.comparators, strict=True):
            listed = _options(op, term)
            right = self._eval(term) if listed is None else [float(self._eval(option)) for option in listed]
            left, result = right, result * _OPERATORS[type(op)](left, right)
        return result


class Breakpoint:
    def __init__(self, text: str, world: World) -> None:
        self.text, self._world = text.strip(), world
        if len(self.text) > MAX_LENGTH:
            raise UserError(f"A breakpoint can have up to {MAX_LENGTH} characters. Use several shorter ones.")
        try:
            with warnings.catch_warnings(action="ignore"):
                self._tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cure = "Compare with ==" if re.search(r"(?<![=!<>])=(?!=)", self.text) else "Write a condition"
            cause = getattr(error, "msg", "not an expression")
            raise self._fault(f"{cause}. {cure}, as in reward == -100") from None
        self._variables, self._evaluator = variables(world), _Columns()
        self._used = self._check()
        try:
            self.hits(np.zeros(2, STEP))
        except OverflowError:
            raise self._fault("a number is too large. Keep below 1e308") from None
        except Exception:  # simpleeval and NumPy have many ways to say no
            raise self._fault(_ALLOWED) from None

    @property
    def needs_events(self) -> bool:
        return "greedy_changed" in self._used

    def hits(self, steps: Records) -> Bools:
        self._evaluator.names = {name: self._variables[name](steps).astype(np.float64) for name in self._used}
        with np.errstate(all="ignore"):
            truth = np.asarray(self._evaluator.eval(self.text, previously_parsed=self._tree), np.float64) != 0
        return np.broadcast_to(truth, len(steps))

    def _fault(self, cause: str) -> UserError:
        return UserError(f"Breakpoint {self.text!r}: {cause.rstrip('.')}{'' if cause.endswith('?') else '.'}")

    def _check(self) -> set[str]:
        """Turn labels into numbers, and return the variables in use."""
        self._check_shape(self._tree, 0)
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Compare):
                self._number_labels(node)
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Constant) and not isinstance(node.value, int | float):
                raise self._fault(
                    f"{node.value!r} is not a number. Names compare with state, next_state or action"
                )
        names = {node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name)} - set(_FUNCTIONS)
        if unknown := sorted(names - set(self._variables)):
            raise self._fault(f"unknown name '{unknown[0]}'. {suggest(unknown[0], self._variables)}")
        return names

    def _check_shape(self, node: ast.AST, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._fault(f"more than {MAX_DEPTH} operations deep. Use several simpler breakpoints")
        parts: Iterable[ast.AST] = ast.iter_child_nodes(node)
        if isinstance(node, ast.Call):
            if getattr(node.func, "id", None) not in _FUNCTIONS or node.keywords:
                raise self._fault(_ALLOWED)
            parts = node.args
        elif isinstance(node, ast.Name) and node.id in _FUNCTIONS:
            raise self._fault(
                f"{node.id} is a function. Give it numbers, as in abs(td_error) or max(reward, 0)"
            )
        elif isinstance(node, ast.Compare):
            for op, term in zip(node.ops, node.comparators, strict=True):
                if isinstance(op, ast.In | ast.NotIn) and (
                    _options(op, term) is None or term is not node.comparators[-1]
                ):
                    raise self._fault("'in' must end in a list of fixed values, as in reward in (-1, 1)")
        for part in parts:
            self._check_shape(part, depth + 1)

    def _number_labels(self, node: ast.Compare) -> None:
        terms = [node.left, *node.comparators]
        names = {term.id for term in terms if isinstance(term, ast.Name)}
        if not names & {"action", "state", "next_state"}:
            return
        for index, (op, term) in enumerate(zip([None, *node.ops], terms, strict=True)):
            if (listed := _options(op, term)) is not None:
                listed[:] = [self._numbered(option, "action" in names) for option in listed]
            else:
                terms[index] = self._numbered(term, "action" in names)
        node.left, *node.comparators = terms

    def _numbered(self, term: ast.expr, is_action: bool) -> ast.expr:
        world = self._world
        if isinstance(term, ast.Tuple):
            label = ",".join(ast.unparse(part) for part in term.elts)
        elif isinstance(term, ast.Constant) and isinstance(term.value, str):
            label = term.value
        elif isinstance(term, ast.Constant) and type(term.value) is int and world.kind == "graph":
            # A graph's states have no numbers of their own, but may have numbers for names.
            label = str(term.value)
        else:
            return term
        if is_action:
            known = {name: a for names in (world.actions, world.action_names) for a, name in enumerate(names)}
            if label not in known:
                raise self._fault(f"no action is called {label!r}. {suggest(label, known)}")
            return ast.Constant(int(_own_numbers(world)[1](known[label])))
        state = _state_called(world, label)
        if state is None:
            raise self._fault(f"no state is called {label!r}. Their names look like {world.label(0)!r}")
        return ast.Constant(int(_own_numbers(world)[0](np.array([state]))[0]))


def find_hit(breakpoints: Iterable[Breakpoint], steps: Records, last: bool = False) -> tuple[int, str] | None:
    """The first (or last) of these steps at which any is true, and its text."""
    found = [
        (int(hits[-1 if last else 0]), point.text)
        for point in breakpoints
        if len(hits := steps["step"][point.hits(steps)])
    ]
    return (max if last else min)(found, key=operator.itemgetter(0), default=None)
