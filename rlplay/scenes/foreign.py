"""An outside environment's own picture, and its observation and info by field."""

import re
import reprlib
from typing import TYPE_CHECKING, Any

import numpy as np

from rlplay.scenes.shapes import Box, Label, Pixels, Scene, Shape
from rlplay.text import number, one_line

if TYPE_CHECKING:
    from rlplay.debugger.moment import Moment
    from rlplay.worlds.foreign.viewer import Sighting

MOST_SHOWN = 12  # numbers of one field
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def sighting_of(moment: "Moment", seconds: float) -> "Sighting":
    tether = moment.after.tether
    assert tether
    if moment.record is None:
        return tether.host.viewer.at(tether.position - 1, seconds)
    return tether.host.viewer.at(tether.host.tape.position_of(moment.step) - (not moment.acted), seconds)


def pixels_in(picture: Any) -> Any:
    """[row, column, red green blue], or None if the picture is something else."""
    usable = isinstance(picture, np.ndarray) and picture.ndim == 3 and picture.shape[2] >= 3 and picture.size
    return picture[..., :3].astype(np.uint8, copy=False) if usable else None


def text_in(picture: Any) -> str:
    text = picture.getvalue() if hasattr(picture, "getvalue") else picture
    return text.strip("\n") if isinstance(text, str) else ""


def foreign_scene(picture: Any) -> Scene | None:
    if (pixels := pixels_in(picture)) is not None:
        return Scene(Box(0, 0, pixels.shape[1], pixels.shape[0], "background"), [Pixels(pixels)], [], [])
    lines = [one_line(line[:200]) for line in _ESCAPES.sub("", text_in(picture)).splitlines()[:100]]
    letters: list[Shape] = [
        Label((0.7 * x, -y), char, "text", 0.9)
        for y, line in enumerate(lines)
        for x, char in enumerate(line)
        if char != " "
    ]
    if not letters:
        return None
    return Scene(Box(-1, -len(lines), 0.7 * max(map(len, lines)) + 0.3, 1, "background"), letters, [], [])


def observed(world: Any, state: int, observation: Any, sighting: "Sighting") -> list[tuple[str, str]]:
    """What the agent saw, as the tape has it; then the fields that it does not see."""
    row = observation if world.axes else world.states.cells(np.array([state]))[0]
    pairs = []
    for field in world.observations.fields:
        if (
            len(field.shape) == 1
            and field.shape[0] <= MOST_SHOWN
            and world.observations.real[field.place.start]
        ):
            prefix = "" if field.name == "observation" else field.name
            pairs += [(f"{prefix}[{index}]", _shown(value)) for index, value in enumerate(row[field.place])]
        else:
            pairs.append((field.name, _shown(row[field.place].reshape(field.shape))))
    for name, path in world.observations.left_out.items() if not sighting.behind else ():
        value = sighting.observation
        for key in path:
            value = value.get(key) if isinstance(value, dict) else value[key] if value else None
        pairs.append((name, _shown(value)))
    return pairs


def informed(sighting: "Sighting") -> list[tuple[str, str]]:
    return [
        (str(key), "…" if sighting.behind else _shown(value)) for key, value in (sighting.info or {}).items()
    ]


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return value[:200]
    if not isinstance(value, float | np.ndarray | np.number) or np.asarray(value).dtype.kind not in "biuf":
        return reprlib.repr(value)
    numbers = np.asarray(value, float)
    if numbers.size > MOST_SHOWN:
        return f"{'×'.join(map(str, numbers.shape))}, {number(numbers.min())} to {number(numbers.max())}"
    return " ".join(number(x, 9 if x.is_integer() else 3) for x in numbers.ravel().tolist())
