"""What an actor brings to a line from within: its regard for the other, its memories, and its mask."""

from msgspec.structs import replace

from affect import direction
from affect.direction import About
from affect.mind import memory
from affect.mind.judging import NO_RULE, PLEASANT
from server import cues
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import ScriptedMask

UNDERCURRENT = REHEARSAL.undercurrent
REGARD, MEMORY, LINE = "what is between them", "the memory that ", "the line"  # causes of feelings
CONSCIENCE = ("remorse", "shame")  # which spoils the pleasure of the other's company
FLEETING = ("joy", "distress", "happy_for", "pity", "gloating")  # they are about a moment's fortunes


def stir_undercurrent(ctx: DirectorContext, who: str, other: str) -> None:
    """Feelings fade in seconds, but a relationship and a past do not."""
    wanted = _undercurrent(ctx, who, other) if other else {}
    for feeling in _feelings(ctx, who):
        is_undercurrent = feeling.held and feeling.about.cause.startswith((REGARD, MEMORY))
        if is_undercurrent and (feeling.emotion, feeling.about) not in wanted:
            _set(ctx, who, feeling._replace(held=False, intensity=feeling.intensity / 2))
    for (emotion, about), intensity in wanted.items():
        _set(ctx, who, direction.Feeling(emotion, intensity, True, about))


def press(ctx: DirectorContext, who: str, other: str, act: str) -> None:
    """A line that matters between two people, kind or cruel, adds to what has built up between them."""
    rule = ctx.world.library.event.get(act, NO_RULE)
    pressure = ctx.performance.role(who).pressure
    charge = abs(rule.good + rule.by_liking * ctx.world.actors[who].liking.get(other, 0.0))
    pressure[other] = UNDERCURRENT.pressure_kept * pressure.get(other, 0.0) + charge


def let_the_past_fade(ctx: DirectorContext, who: str) -> None:
    for feeling in _feelings(ctx, who):
        if not feeling.held and feeling.about.cause:  # one that the show gives outright has no cause
            _set(ctx, who, feeling._replace(intensity=feeling.intensity * UNDERCURRENT.left_of_the_past))


def _undercurrent(ctx: DirectorContext, who: str, other: str) -> dict[tuple[str, About], float]:
    state = ctx.world.actors[who]
    now_s = ctx.stage.minds.now_s
    wanted = {}
    liking, pressure = state.liking.get(other, 0.0), ctx.performance.role(who).pressure.get(other, 0.0)
    regard = UNDERCURRENT.regard * liking**2 if abs(liking) >= UNDERCURRENT.regard_from else 0.0
    shared = [it for it in state.mind.episodes if it.other == other and it.emotion not in FLEETING]
    if shared:
        episode = max(shared, key=lambda it: it.intensity * memory.strength(it, now_s))
        weight = episode.intensity * memory.strength(episode, now_s)
        is_sore = episode.emotion not in PLEASANT
        share = UNDERCURRENT.memory + (UNDERCURRENT.sore_spot * pressure if is_sore else 0.0)
        wanted[episode.emotion, About(other, (MEMORY + episode.text)[:200])] = min(share, 1.0) * weight
        if episode.emotion in CONSCIENCE:
            regard *= 1.0 - weight
            _spoil_pleasure(ctx, who, 1.0 - weight)
    if regard:
        wanted["love" if liking > 0 else "hate", About(other, REGARD)] = regard
    return wanted


def _spoil_pleasure(ctx: DirectorContext, who: str, share_left: float) -> None:
    for feeling in _feelings(ctx, who):
        if feeling.emotion in PLEASANT and not feeling.held:
            _set(ctx, who, feeling._replace(intensity=feeling.intensity * share_left))


def feel_line(ctx: DirectorContext, who: str, emotion: str, intensity: float, other: str) -> None:
    ctx.give(cues.Feel(who, emotion, intensity, hold=True, target=other or None, cause=LINE))


def leave_line(ctx: DirectorContext, who: str) -> None:
    for feeling in _feelings(ctx, who):
        if feeling.held and feeling.about.cause == LINE:
            _set(ctx, who, feeling._replace(held=False))


def subdue(ctx: DirectorContext, who: str) -> None:
    """Make room for a feeling that was asked for."""
    for feeling in _feelings(ctx, who):
        _set(ctx, who, feeling._replace(intensity=feeling.intensity * UNDERCURRENT.under_a_note))


def as_cue(who: str, mask: ScriptedMask) -> cues.Mask:
    return cues.Mask(who, mask.emotion or None, mask.behind or None)


def note_mask(ctx: DirectorContext, who: str) -> None:
    """A mask that came from anywhere else is the character's own from now on."""
    role = ctx.performance.role(who)
    worn = ctx.world.actors[who].mask
    if worn != role.mask_given:
        role.mask = role.mask_given = worn


def wear_mask(ctx: DirectorContext, who: str, for_the_line: ScriptedMask | None = None) -> None:
    """A mask is for those who can see the face. With the back turned it slips, and the audience sees."""
    note_mask(ctx, who)
    role = ctx.performance.role(who)
    state = ctx.world.actors[who]
    wanted = as_cue(who, for_the_line) if for_the_line else role.mask
    if wanted and not for_the_line and (role.averted or len(ctx.players()) == 1):
        wanted = replace(wanted, effort=wanted.effort * UNDERCURRENT.mask_when_unseen)
    if wanted and (wanted := replace(wanted, priority="script")) != state.mask:
        ctx.give(wanted)
    elif state.mask and not wanted:
        ctx.give(cues.Mask(who, effort=0.0))
    role.mask_given = state.mask


def _feelings(ctx: DirectorContext, who: str) -> list[direction.Feeling]:
    return direction.feelings(ctx.world[who].affect, ctx.world.actors[who].abouts)


def _set(ctx: DirectorContext, who: str, feeling: direction.Feeling) -> None:
    direction.feel(ctx.world[who].affect, ctx.world.actors[who].abouts, feeling)
