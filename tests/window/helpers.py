from rlplay.catalog import Source, find
from rlplay.debugger.recipe import Recipe
from rlplay.debugger.run import Run
from rlplay.debugger.session import Session, finish


def session_at(step, env, **settings):
    """`env` is a name, or the text of a TOML level."""
    source = Source("level", env, "level.toml") if "=" in env else find(env)
    session = Session(
        Run(Recipe(source, "q-learning", {k: str(v) for k, v in settings.items()}), "interpreted")
    )
    finish(session.goto(step))
    return session
