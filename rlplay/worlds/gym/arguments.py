"""Checks `--env-arg` values, which Gymnasium would take on trust: to it, the text "false" is true."""

import reprlib
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from rlplay.errors import UserError, suggest

GAMMA = 0.99  # Gymnasium itself has no discount

# Each description completes "It must be ...".
Switch = Annotated[bool, Meta(description="true or false")]
Chance = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]
Steps = Annotated[
    Annotated[int, Meta(ge=1, le=10**12)] | None, Meta(description="a whole number from 1 to 10^12")
]


class Arguments(Struct, frozen=True, kw_only=True):
    """Named as `gymnasium.make` names them. A subclass refuses a bad combination with ValueError."""

    max_episode_steps: Steps = None


Chosen = TypeVar("Chosen", bound=Arguments)


def read_arguments(name: str, defaults: Chosen, given: dict[str, Any]) -> Chosen:
    types = {field.name: field.type for field in msgspec.structs.fields(defaults)}
    values = msgspec.structs.asdict(defaults)
    faults = []
    for key, value in given.items():
        if key not in types:
            faults.append(
                f"{name}: --env-arg {key} is not an argument that rlplay models. {suggest(key, types)}"
            )
            continue
        try:
            values[key] = msgspec.convert(value, types[key], strict=False)
        except msgspec.ValidationError:
            wanted = types[key].__metadata__[-1].description
            faults.append(f"{name}: --env-arg {key} cannot be {reprlib.repr(value)}. It must be {wanted}.")
    if faults:
        raise UserError("\n".join(faults))
    try:
        return type(defaults)(**values)
    except ValueError as error:
        raise UserError(f"{name}: --env-arg {error}") from None
