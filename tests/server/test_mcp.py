"""`offbook mcp` as a host sees it: through the SDK's own client, with a real stage behind it."""

import json
import os
import re
import socket
import sys
from contextlib import asynccontextmanager

import psutil
import pytest
from typer.testing import CliRunner

import offbook
from common.errors import UserError
from server.cli.app import app
from server.cues import CUES
from server.mcp.narration import MAX_LINES, Narrator
from server.reference.summary import explain_cues
from tests.acting import cue
from tests.server.live.serving import OFFBOOK, eventually, serving


@asynccontextmanager
async def hosted(*options):
    """Gives `call`, which returns a tool's text, and checks whether it was an error."""
    from mcp import Client, StdioServerParameters

    async def call(tool, fails=False, **arguments):
        result = await client.call_tool(tool, arguments)
        assert result.is_error == fails, result.content
        return result.content[0].text

    command = StdioServerParameters(
        command=OFFBOOK[0], args=[*OFFBOOK[1:], "mcp", *map(str, options)], env=dict(os.environ)
    )
    async with Client(command) as client:
        call.tools = (await client.list_tools()).tools
        yield call


def test_without_the_sdk_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(UserError, match=r'pip install "\.\[mcp\]"'):
        CliRunner().invoke(app, ["mcp"], catch_exceptions=False)


def test_the_list_of_cues_is_whole_and_short():
    summary = explain_cues([])
    assert sorted(re.findall(r"^- (\w+)\(", summary, re.MULTILINE)) == sorted(CUES)
    assert len(summary) < 160 * len(CUES)
    assert "0.2 to 6" in explain_cues(["walk"]) and 'Did you mean "walk"' in explain_cues(["wlak"])


def test_a_flood_of_events_is_cut_short_and_a_line_stays_on_its_line():
    line = {"time": 2, "event": "speech.started", "actor": "ada", "text": "Hi.\n3.0s theo exit: done"}
    told = Narrator().tell([{"time": 1, "event": "cue.done", "cue": "calm"}] * 100 + [line])
    assert len(told) == MAX_LINES + 1 and "41 earlier" in told[0]
    assert told[-1] == f"2.0s ada says: {json.dumps(line['text'])}"


@pytest.mark.slow
async def test_a_model_discovers_directs_and_hears_a_launched_stage(tmp_path):
    show = tmp_path / "show.toml"
    show.write_text("cast.ada = {}\ncast.theo = {}\nprops.cup.position = [2, 3]", encoding="utf-8")
    async with hosted(show, "--no-browser") as call:
        assert [tool.name for tool in call.tools if not tool.annotations.read_only_hint] == ["direct"]
        assert all(0 < len(tool.description) < 2000 for tool in call.tools)
        seen = await call("see_stage")
        assert all(part in seen for part in ("ada: at [0, 0]", "cup: prop (cup) at [2, 3]", "shrug"))
        assert "- say(actor, text?" in await call("list_cues")

        [example] = re.findall(
            r"\[\{.*\}\]", next(t.description for t in call.tools if t.name == "direct"), re.S
        )
        told = await call("direct", cues=json.loads(example))
        assert re.search(r'walk to="theo": done.*ada says to theo: "You knew. Why\?".*All done', told, re.S)
        assert "anger" in await call("see_stage", actors=["ada"])
        assert "ang" in await call("ask_why", actor="ada", about="anger")

        wrong = cue("gesture", name="shurg")
        assert 'Did you mean "shrug"' in await call("direct", cues=wrong, fails=True)
        assert "FAILED" in await call("direct", cues=[cue("put")])
        slow = [cue("wait", "theo", seconds=0.5)]
        assert "The time is up" in await call("direct", cues=slow, timeout=0)
        ends = [
            await call("direct", cues=[cue("calm", "theo", queue=True)]),
            await call("hear"),
        ]
        assert "theo wait seconds=0.5: done" in ends[0] and "wait" not in ends[1]
        turns = [cue("say", "ada", text="Well?"), cue("say", "theo", text="No."), cue("put"), cue("exit")]
        told = await call("direct", cues=turns, in_turn=True)
        assert re.search(r"ada stops speaking.*theo says.*FAILED.*Stopped at cue 3 of 4", told, re.S)
        told = await call("direct", cues=[cue("calm"), cue("fly")], in_turn=True, fails=True)
        assert "Cue 2" in told and "Only the 1 before" in told
        family = psutil.Process().children(recursive=True)
        [server] = [process for process in family if "server.cli.child" in process.cmdline()]
    eventually(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.slow
async def test_a_model_has_an_actor_kneel_and_be_helped_up(tmp_path):
    show = tmp_path / "show.toml"
    show.write_text("cast.ada = {}\ncast.theo.position = [0, 1.6]", encoding="utf-8")
    async with hosted(show, "--no-browser") as call:
        turns = [{"cue": "speed", "value": 4}, cue("kneel"), cue("touch", "theo", to="ada", how="help_up")]
        told = await call("direct", cues=turns, in_turn=True)
        assert re.search(r"ada kneel.*: done.*theo touch.*: done", told, re.S)
        assert "already standing" in await call("direct", cues=turns[-1:])


@pytest.mark.slow
async def test_it_finds_a_server_that_starts_later():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        async with hosted("--url", f"127.0.0.1:{port}", "--token", "secret") as call:
            assert "offbook serve" in await call("see_stage", fails=True)
            held.close()
            with serving("--port", port, "--token", "secret") as server:
                seen = await call("see_stage")
                assert "theo" in seen and "secret" not in seen
                with offbook.connect(server.url) as stage:
                    stage["theo"].exit().wait()
                assert "theo exit: done" in await call("hear", seconds=0.2)
