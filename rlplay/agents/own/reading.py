"""The source of a user's agent, and of the functions in its file that it calls."""

import ast
import builtins
import inspect
import pickle
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rlplay.agents.own.faults import KEEP_IT
from rlplay.errors import UserError

MISSING: Any = object()
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
_RANDOM_MODULES = ("random", "numpy.random", "secrets")


@dataclass
class Function:
    function: FunctionType
    tree: ast.FunctionDef  # with the file's own line numbers

    @cached_property
    def local_names(self) -> set[str]:
        return {*self.function.__code__.co_varnames, *self.function.__code__.co_cellvars}

    @cached_property
    def _scope(self) -> dict[str, Any]:
        closure = inspect.getclosurevars(self.function).nonlocals
        return {**vars(builtins), **self.function.__globals__, **closure}

    def place(self, node: Any) -> str:
        return f"{Path(self.function.__code__.co_filename).name}:{node.lineno}"

    def outside(self, node: ast.AST) -> Any:
        """What a name such as `RATE` or `np.max` stands for, if it comes from outside the function."""
        if isinstance(node, ast.Name) and node.id not in self.local_names:
            return self._scope.get(node.id, MISSING)
        if isinstance(node, ast.Attribute) and isinstance(module := self.outside(node.value), ModuleType):
            return getattr(module, node.attr, MISSING)
        return MISSING

    def borrowed(self) -> Iterator[tuple[ast.AST, Any]]:
        nodes = (node for statement in self.tree.body for node in ast.walk(statement))
        return ((node, value) for node in nodes if (value := self.outside(node)) is not MISSING)

    def own_attributes(self) -> Iterator[ast.Attribute]:
        """Each `self.x`."""
        me = [argument.arg for argument in self.tree.args.args[:1]]
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and [node.value.id] == me:
                yield node


def read(function: FunctionType) -> Function | None:
    try:
        lines, first = inspect.getsourcelines(function.__code__)
        # Parsing a method inside a block spares the dedenting, which multi-line strings would upset.
        indented = lines[0][0].isspace()
        tree: Any = ast.parse("if 1:\n" * indented + "".join(lines)).body[0]
    except (OSError, SyntaxError):
        return None
    tree = ast.increment_lineno(tree.body[0] if indented else tree, first - 1 - indented)
    return Function(function, tree) if isinstance(tree, ast.FunctionDef) else None


class Code:
    def __init__(self, methods: dict[str, FunctionType]) -> None:
        self.methods: dict[str, Function] = {}
        for name, method in methods.items():
            if not (found := read(method)):
                raise UserError(
                    f"{method.__qualname__}: its source cannot be read. Write it as a def, in a file."
                )
            self.methods[name] = found
        self.helpers: dict[FunctionType, Function] = {}
        self._changeable: list[tuple[str, Any]] = []
        self._reach(list(self.methods.values()))

    def fingerprints(self) -> dict[str, Any]:
        """Of everything outside the agent that its code could change, by place and name."""
        return {name: _fingerprint(value) for name, value in self._changeable}

    def _reach(self, waiting: list[Function]) -> None:
        for code in waiting:
            _refuse_hidden_state(code)
            defaults = code.function.__defaults__ or ()
            self._changeable += [(f"{code.place(code.tree)}: a default argument", defaults)] * bool(defaults)
            for node, value in code.borrowed():
                nearby = isinstance(value, FunctionType) and value.__globals__ is code.function.__globals__
                if nearby and value not in self.helpers and (helper := read(value)):
                    self.helpers[value] = helper
                    waiting.append(helper)
                if _can_change(value, code.function.__module__):
                    self._changeable.append((f"{code.place(node)}: {ast.unparse(node)}", value))


def _can_change(value: Any, module: str) -> bool:
    if isinstance(value, type | FunctionType):
        return value.__module__ == module
    return not (isinstance(value, int | float | str | ModuleType | np.ufunc) or callable(value))


def _fingerprint(value: Any) -> Any:
    if isinstance(value, type | FunctionType):
        return [_fingerprint(v) for k, v in vars(value).items() if not callable(v) and not k.startswith("__")]
    try:
        return pickle.dumps(value)
    except Exception:  # such as an open file, which holds nothing that an agent could learn
        return None


def _refuse_hidden_state(code: Function) -> None:
    drawing = [node for node, value in code.borrowed() if _is_random(value)]
    for node in ast.walk(code.tree):
        if isinstance(node, ast.Global) or (
            isinstance(node, ast.Nonlocal) and node.names[0] in code.function.__code__.co_freevars
        ):
            raise UserError(f"{code.place(node)}: {node.names[0]} is kept outside the agent. {KEEP_IT}")
        if isinstance(node, ast.Import | ast.ImportFrom) and "random" in ast.unparse(node):
            drawing.append(node)
    if drawing:
        raise UserError(
            f"{code.place(drawing[0])}: {ast.unparse(drawing[0])} would draw other numbers after a rewind, "
            "whatever the seed. Use self.chance.uniform(), self.chance.below(n) or self.chance.normal()."
        )


def _is_random(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__ in _RANDOM_MODULES
    return isinstance(getattr(value, "__self__", value), _GENERATORS) or value is np.random.default_rng
