"""Give a running stage another library."""

from common.names import actor_id
from motion.api import manner, setup
from motion.core.chance import channel_key
from server import cues
from server.library.catalogue import Library
from server.library.styles import Style
from server.stage.kernel.manner import styled_manner_map
from server.stage.scheduler import ActionContext, Scheduler
from server.stage.state.action import CLIP, Action
from server.stage.state.line import Stroke
from server.stage.state.playback import definition_for, set_idle
from server.stage.state.world import World


def change_library(scheduler: Scheduler, library: Library) -> None:
    """A gesture that has begun is already laid out in the body, and plays to its end as it was."""
    world = scheduler.world

    def has_lost_its_words(action: Action) -> bool:
        if isinstance(action.cue, cues.Gesture):
            return actor_id(action.cue.name) not in library.gesture and "seconds" not in action.numbers
        if isinstance(action.cue, cues.PlayClip) and action.cue.name:
            return actor_id(action.cue.name) not in library.clip and CLIP not in action.numbers
        return isinstance(action.cue, cues.Routine) and actor_id(action.cue.name) not in library.routine

    old = world.library
    world.library = library
    if old == library:
        return
    for who, state in world.actors.items():
        style = state.style if state.style in library.style else world.own_style(who)
        if _style_in(library, style) != _style_in(old, state.style):
            restyle(world, who, old.style[state.style], style)
        scheduler.stop(who, len(cues.PRIORITIES), "a reload", has_lost_its_words)
        _restart_edited_loops(scheduler, who, old)
        for line in state.lines:
            line.marks = [
                mark
                for mark in line.marks
                if not isinstance(mark, Stroke) or not mark.name or mark.name in library.gesture
            ]


def _restart_edited_loops(scheduler: Scheduler, who: str, old: Library) -> None:
    """A loop has no end at which it would take up an edit."""
    world = scheduler.world
    for action in world.actors[who].actions:
        if isinstance(cue := action.cue, cues.PlayClip) and cue.name and CLIP in action.numbers:
            was, now = (it.clip.get(actor_id(cue.name)) for it in (old, world.library))
            if was and now and was != now and not cue.hold and definition_for(cue, old).loop:
                scheduler.let_go_of_hands(ActionContext(scheduler, who, action))


def _style_in(library: Library, name: str) -> object:
    style = library.style[name]
    return name, style, library.clip[actor_id(style.idle)] if style.idle else None


def restyle(world: World, who: str, old: Style, name: str) -> None:
    """A layer's gain that the director has set stays, unless the style's own has changed."""
    state, actor, new = world.actors[who], world[who], world.library.style[name]
    gains = manner.gains(actor.body).items()
    kept = {layer: gain for layer, gain in gains if old.layers.get(layer) == new.layers.get(layer)}
    actor.manner_map = styled_manner_map(new)
    setup.apply_style(actor.body, new.of_body)
    set_idle(actor.body, new, world.library, channel_key(world.seed, who))
    manner.set_gains(actor.body, kept)
    state.style = name
    state.quirk_tick = 0
