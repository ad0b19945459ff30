from tests.app.driver import playing


async def opened(app):
    await app.press("exclamation_mark")
    await app.until(lambda: getattr(app.app.screen, "findings", None) is not None)
    await app.settle()
    return app.screen_text


async def test_enter_goes_to_the_step_and_rewinding_further_removes_the_finding():
    async with playing("cliff", goto=100, max_steps=12) as app:
        await app.until(lambda: "! 1 finding" in app.header)
        assert "never-ends" in await opened(app)
        await app.press("enter")
        assert app.run.step == 12
        await app.until(lambda: "! 1 finding" in app.header)
        await app.press("N")
        assert "finding" not in app.header
        assert "Nothing looks wrong" in await opened(app)
