"""Subscriptions over real sockets. The truth is a second client, which asks for nothing."""

import pytest

from tests.server.live.listening import messages_until, named, next_event, next_frame, receive


def ids(cast, key="actors"):
    return [actor["id"] for actor in cast[key]]


@pytest.mark.parametrize("others", ["places", "poses"])
async def test_the_chosen_and_the_others_are_what_everyone_sees(server, session, others):
    server.cue({"cue": "enter", "actor": "Guard #2"}, {"cue": "walk", "actor": "ada", "to": [-3, 2]})
    plain = await session.ws_connect(server.ws_url)
    whole = await receive(plain)
    socket = await session.ws_connect(f"{server.ws_url}?actors=Guard%20%232&actors=zoe,theo&others={others}")
    hello = await receive(socket)
    assert "others" not in whole and "offsets" not in whole
    assert hello["actors"] == whole["actors"][1:] and ids(hello, "others") == ["ada"]
    assert hello["offsets"][hello["others"][0]["avatar"]] == whole["actors"][0]["offsets"]

    truth = await next_frame(plain)
    while (rest := await next_frame(socket, lambda f: f.magic == b"OC")).tick != truth.tick:
        truth = truth if truth.tick > rest.tick else await next_frame(plain, lambda f: f.tick >= rest.tick)
        if truth.tick == rest.tick:
            break
    frame, ada = await receive(socket), truth.actors[0]
    assert (frame.magic, frame.tick, frame.revision) == (b"OB", truth.tick, hello["revision"])
    assert frame.actors == truth.actors[1:]
    if others == "poses":
        assert rest.actors == [ada]
    else:
        assert [(one.position, one.rotation) for one in rest.actors] == [(ada.hips, ada.rotations[0])]


async def test_a_cast_comes_only_for_those_who_were_asked_for(server, session):
    socket = await session.ws_connect(f"{server.ws_url}?actors=zoe&events=actors")
    hello = await receive(socket)
    server.cue({"cue": "enter", "actor": "kofi"}, {"cue": "feel", "actor": "ada", "emotion": "joy", "id": 1})
    before = await messages_until(socket, "cue.done")
    assert before[-1]["id"] == 1 and not named(before, "cast") and hello["actors"] == []
    assert (await next_frame(socket)).revision == hello["revision"]

    server.cue({"cue": "enter", "actor": "Zoe"})
    cast, done, frame = await next_event(socket, "cast"), await receive(socket), await next_frame(socket)
    assert (ids(cast), done["actor"], frame.count, frame.revision) == (["zoe"], "zoe", 1, cast["revision"])


async def test_a_subscription_can_be_changed_and_undone(server, session):
    socket = await session.ws_connect(f"{server.ws_url}?compact=1")
    hello = await receive(socket)
    assert "offsets" not in hello["actors"][0] and len(hello["offsets"][hello["actors"][0]["avatar"]]) == 55
    for wish, listed, absent in [({"actors": ["theo", "Zoe"]}, ["theo"], ["zoe"]), ({}, ["ada", "theo"], [])]:
        await socket.send_json({"subscribe": wish, "id": "mine"})
        messages = await messages_until(socket, "subscribed")
        assert (messages[-1]["id"], messages[-1]["absent"]) == ("mine", absent)
        assert ids(named(messages, "cast")[-1]) == listed
        assert (await next_frame(socket)).count == len(listed)


async def test_a_mistake_is_explained_and_changes_nothing(server, session):
    socket = await session.ws_connect(f"{server.ws_url}?actors=theo")
    for wish, words in [
        ({"actor": ["ada"]}, 'Did you mean "actors"?'),
        ({"actors": "ada"}, "a list of at most 2,000 names"),
        ({"actors": [f"a{n}" for n in range(2001)]}, "at most 2,000"),
        ({"actors": ["ada"], "rate": -1}, "frames a second"),
        ({"others": "all"}, "none, names, places, poses"),
        (["ada"], "A subscription looks like"),
        (None, "A subscription looks like"),
    ]:
        await socket.send_json({"subscribe": wish, "id": 3})
        failure = await next_event(socket, "cue.failed")
        assert words in failure["error"] and failure["id"] == 3
    assert (await next_frame(socket)).count == 1
    for query in ("rate=nan", "rate=inf", "rate=", "others_rate=fast", "events=1", f"actors={'a' * 65}"):
        response = server.request("GET", f"/ws?{query}")
        assert response.status == 400 and f'"{query.partition("=")[0]}" is' in response.json["error"]
