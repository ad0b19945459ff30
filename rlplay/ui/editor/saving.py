"""Saving and leaving, with the questions that keep work from being lost. Call these from a worker."""

import asyncio
from pathlib import Path

from rlplay.errors import UserError
from rlplay.levelfile.draft import Draft, toml_path
from rlplay.levelfile.faults import faults_of
from rlplay.ui.screens.dialogs import Ask, Choose
from rlplay.ui.theme import ThemedApp


async def _ask_where(app: ThemedApp, draft: Draft) -> Path | None:
    question = "The file to save in. Its name will end in .toml."
    return await app.push_screen_wait(Ask("Save as", question, toml_path, str(draft.path)))


async def save(app: ThemedApp, draft: Draft, ask_where: bool = False) -> bool:
    """Says whether the level was saved."""
    path = await _ask_where(app, draft) if ask_where else draft.path
    while path:
        level = draft.level
        try:
            text = await asyncio.to_thread(draft.text_of, level, path)
            if risk := draft.at_risk(path):
                options = ["Save under another name", "Overwrite it", "Cancel"]
                answer = await app.push_screen_wait(Choose("Overwrite?", risk, options))
                if answer != 1:
                    path = await _ask_where(app, draft) if answer == 0 else None
                    continue
            draft.save(level, text, path)
        except UserError as error:
            app.say(str(error), trouble=True)
            return False
        fault = next(faults_of(level), None)
        app.say(f"Saved {path}" + (f", but it cannot be run yet: {fault.message}" if fault else ""))
        return True
    return False


async def may_leave(app: ThemedApp, draft: Draft) -> bool:
    while draft.modified:
        options = [f"Save in {draft.path.name} and leave", "Leave without saving", "Keep editing"]
        answer = await app.push_screen_wait(Choose("Leave the editor?", "There are unsaved edits.", options))
        if answer != 0 or not await save(app, draft):
            return answer == 1
    return True
