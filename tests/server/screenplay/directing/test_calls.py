import random
from concurrent.futures import Future

import pytest

from common.errors import UserError
from server.cues.parsing import parse_cues
from server.stage.stage import Stage
from tests.server.screenplay.directing.rehearsing import RATE, TALK, TWO_SCENES, Run
from voice.orders import VoiceError


def in_the_second_line():
    return Run(TALK).until("speech.word", actor="theo", index=1)


def test_hold_lets_the_line_end_and_go_takes_up_the_next():
    run = Run(TALK).until("script.beat", number=2).cue("hold").wait(4)
    assert run.heard() == run.written()[:1] and run.stage.director.performance.state == "held"
    assert run.cue("go").until().heard() == run.written()


def test_a_line_that_an_operator_cuts_off_is_taken_again_once_the_actor_is_free():
    run = in_the_second_line().cue("say", actor="theo", text="Excuse me a moment.").until()
    first, *rest = run.written()
    assert run.heard() == [first, ("theo", "Excuse me a moment."), *rest]


def test_panic_holds_the_play_and_go_takes_the_line_again():
    run = in_the_second_line().cue("panic").wait(3)
    assert run.heard() == run.written()[:1] and len(run.events("script.held")) == 1
    assert run.cue("go").until().heard() == run.written()


def test_an_actor_who_is_taken_off_comes_back_for_its_line_with_its_mind():
    run = in_the_second_line().cue("like", actor="theo", target="tea", value=0.7).cue("exit", actor="theo")
    assert run.until().heard() == run.written()
    assert run.stage.world.actors["theo"].liking["tea"] == 0.7


def test_jump_cuts_to_a_speech_with_those_who_are_on_stage_by_then():
    run = Run(TWO_SCENES).until("speech.started").cue("jump", number=6).wait(1 / RATE)
    assert run.frames[-1].cut and run.frames[-1].silenced
    assert set(run.stage.world.actors) == {"ada", "theo"} and run.stage.world.actors["ada"].seat
    assert run.until().heard() == run.written()[5:]
    assert run.cue("jump", scene=2).until().heard()[-2:] == run.written()[6:] * 2


@pytest.mark.parametrize(
    ("fields", "words"),
    [({"number": 4}, "no speech 4. It has 3"), ({"line": 99}, "from line 99"), ({}, "one of")],
)
def test_a_jump_to_nowhere_is_refused(fields, words):
    with pytest.raises(UserError, match=words):
        Run(TALK).cue("jump", **fields)


def test_go_needs_a_screenplay():
    with pytest.raises(UserError, match="needs a screenplay"):
        Stage().take(parse_cues([{"cue": "go"}]))


class Voices:
    """The real ones, unless `answer` has something else for an order."""

    def __init__(self, real, answer):
        self.prepare, self.submit = real.prepare, lambda order: answer(order) or real.submit(order)


@pytest.mark.parametrize("extension", ["", " (V.O.)"])
def test_a_voice_failure_costs_only_its_line(extension):
    (failed := Future()).set_exception(VoiceError("The engine died."))
    run = Run(TALK.replace("THEO\nThe", f"THEO{extension}\nThe"))
    voice_queue = run.stage.voice_queue
    voice_queue.voices = Voices(voice_queue.voices, lambda order: order.words[1].text == "cups" and failed)
    assert run.until().heard() == run.written()[::2]
    assert [(it["line"], it["error"]) for it in run.events("script.failed")] == [(8, "The engine died.")]


def test_a_live_stage_ticks_on_while_a_voice_is_slow():
    class Live(Stage):
        waits_for_voice = False

    run, pending = Run(TALK, stage=Live(rate=RATE)), []
    real = run.stage.voice_queue.voices
    run.stage.voice_queue.voices = Voices(
        real, lambda order: pending.append((order, Future())) or pending[-1][1]
    )
    for count in range(3):
        assert len(run.wait(5).heard()) == count
        order, future = pending.pop()
        future.set_result(real.submit(order).result())
    assert run.until().heard() == run.written()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_whatever_an_operator_does_the_play_ends_with_every_speech_heard(seed):
    dice, run = random.Random(seed), Run(TWO_SCENES).wait(0.5)
    for _ in range(25):
        who = {"actor": dice.choice(list(run.stage.world.actors) or ["ada"])}
        first_unheard = next((n for n, it in enumerate(run.written(), 1) if it not in run.heard()), 1)
        name, fields = dice.choice(
            [
                *((name, {}) for name in ("hold", "go", "go", "panic")),
                *((name, who) for name in ("hush", "stop", "exit", "calm")),
                ("say", who | {"text": "Oh."}),
                ("walk", who | {"to": [dice.uniform(-3, 3), 2]}),
                ("speed", {"value": dice.choice([0.5, 1, 2])}),
                ("jump", {"number": dice.randint(1, first_unheard)}),
            ]
        )
        if run.stage.world.actors or "actor" not in fields:
            run.cue(name, **fields).wait(dice.uniform(0, 2))
    if run.cue("go").stage.director.performance.state != "ended":
        run.until()
    assert set(run.heard()) >= set(run.written())
