"""What an actor brings to a line from within: its regard for the other, its memories, and its mask."""

from msgspec.structs import replace

from affect import direction
from affect.mind import memory
from server.screenplay.directing.floor import Floor
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import Mask
from server.stage import cues

UNDERCURRENT = REHEARSAL.undercurrent
REGARD, MEMORY, LINE = "what is between them", "the memory that ", "the line"  # causes of feelings
CONSCIENCE = ("remorse", "shame")


def stir_undercurrent(floor: Floor, who: str, other: str, kindness: float = 0.0) -> None:
    """Feelings fade in seconds, but a relationship and a past do not. `kindness` is of the other's words."""
    part, now_s = floor.company.parts[who], floor.stage.minds.now_s
    wanted: dict[tuple[str, str], float] = {}
    if abs(liking := part.liking.get(other, 0.0)) >= UNDERCURRENT.regard_from:
        wanted["love" if liking > 0 else "hate", REGARD] = UNDERCURRENT.regard * liking**2
    weighed = [(e.intensity * memory.strength(e, now_s), e) for e in part.mind.episodes if e.other == other]
    if other and weighed:
        weight, episode = max(weighed, key=lambda pair: pair[0])
        share = UNDERCURRENT.memory + UNDERCURRENT.stung * max(kindness, 0.0) * (
            episode.emotion in CONSCIENCE
        )
        wanted[episode.emotion, (MEMORY + episode.text)[:200]] = min(share * weight, 1.0)
        if episode.emotion in CONSCIENCE:  # it spoils the pleasure of their company
            wanted = {key: it * (1 - weight if key[1] == REGARD else 1) for key, it in wanted.items()}
    for feeling in _feelings(floor, who):
        is_undercurrent = feeling.held and feeling.about.cause.startswith((REGARD, MEMORY))
        if is_undercurrent and (
            feeling.about.target != other or (feeling.emotion, feeling.about.cause) not in wanted
        ):
            _set(floor, who, feeling._replace(held=False, intensity=feeling.intensity / 2))
    for (emotion, cause), intensity in wanted.items():
        _set(floor, who, direction.Feeling(emotion, intensity, True, direction.About(other, cause)))


def feel_line(floor: Floor, who: str, emotion: str, intensity: float, other: str) -> None:
    floor.give(cues.Feel(who, emotion, intensity, hold=True, target=other or None, cause=LINE))


def leave_line(floor: Floor, who: str) -> None:
    for feeling in _feelings(floor, who):
        if feeling.held and feeling.about.cause == LINE:
            _set(floor, who, feeling._replace(held=False))


def subdue(floor: Floor, who: str) -> None:
    """Make room for a feeling that was asked for."""
    for feeling in _feelings(floor, who):
        _set(floor, who, feeling._replace(intensity=feeling.intensity * UNDERCURRENT.under_a_note))


def as_cue(who: str, mask: Mask) -> cues.Mask:
    return cues.Mask(who, mask.emotion or None, mask.behind or None)


def note_mask(floor: Floor, who: str) -> None:
    """A mask that came from anywhere else is the character's own from now on."""
    role, worn = floor.performance.role(who), floor.company.parts[who].mask
    if worn != role.mask_given:
        role.mask = role.mask_given = worn


def wear_mask(floor: Floor, who: str, for_the_line: Mask | None = None) -> None:
    """A mask is for those who can see the face. With the back turned it slips, and the audience sees."""
    note_mask(floor, who)
    role, part = floor.performance.role(who), floor.company.parts[who]
    wanted = as_cue(who, for_the_line) if for_the_line else role.mask
    if wanted and not for_the_line and (role.averted or len(floor.players()) == 1):
        wanted = replace(wanted, effort=wanted.effort * UNDERCURRENT.mask_when_unseen)
    if wanted and (wanted := replace(wanted, priority="script")) != part.mask:
        floor.give(wanted)
    elif part.mask and not wanted:
        floor.give(cues.Mask(who, effort=0.0))
    role.mask_given = part.mask


def _feelings(floor: Floor, who: str) -> list[direction.Feeling]:
    return direction.feelings(floor.company[who].affect, floor.company.parts[who].abouts)


def _set(floor: Floor, who: str, feeling: direction.Feeling) -> None:
    direction.feel(floor.company[who].affect, floor.company.parts[who].abouts, feeling)
