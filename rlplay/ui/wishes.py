"""What the user has said of the next run, ahead of the picker."""

from dataclasses import dataclass

from rlplay.catalog import Source


@dataclass
class Wishes:
    source: Source | None = None
    algorithm: str | None = None
    settings: dict[str, str] | None = None
    seed: int | None = None
