"""A bounded memory of moments. Like ones cluster, and each cluster keeps the feeling that went with it."""

import math

from affect.appraisal import OTHERS_DOING, OWN_DOING
from affect.mind.state import Episode, Happening, Stir
from affect.mind.thinker import Thinker, sentence

MAX_EPISODES = 48
WORTH_REMEMBERING, VIVID_FROM = 0.2, 0.65  # of a feeling. A vivid moment never fades
HALF_LIFE_S = 600.0  # of a single moment. Each repetition adds as much again
FORGOTTEN = 0.1
FIRST_STRENGTH, REPETITION = 0.6, 0.4  # the second is the share of what is missing that is made up
SAME_PLACE_M, LEFT_THE_PLACE_M = 2.5, 5.0
RECALL_SHARE, PLACE_SHARE = 0.75, 0.6
# Remorse or anger says who was to blame, so it sums a moment up better than the pity or distress beside it.
COMPOUNDS, COMPOUND_COUNTS = (*OWN_DOING, *OTHERS_DOING), 1.5
PASSING = ("surprise", "love", "hate")  # a start is not relived, and liking is kept already


def strength(episode: Episode, now_s: float) -> float:
    if episode.vivid:
        return episode.strength
    return episode.strength * math.exp2((episode.last_s - now_s) / (HALF_LIFE_S * episode.count))


def remember(me: Thinker, happening: Happening, text: str) -> None:
    """File a moment under the strongest feeling that it gave. The nearest like cluster takes it."""
    felt = (me.feelings[key] for key in sorted(me.stirred))
    feeling = max(
        (f for f in felt if f.cause == text and f.emotion not in PASSING),
        key=lambda f: f.intensity * (COMPOUND_COUNTS if f.emotion in COMPOUNDS else 1.0),
        default=None,
    )
    if not feeling or feeling.intensity < WORTH_REMEMBERING:
        return
    other = next((id for id in (happening.by, happening.to, happening.topic) if id not in ("", me.id)), "")
    moment = Episode(
        happening.name, other, me.spot, feeling.emotion, feeling.intensity, text, me.now_s, FIRST_STRENGTH
    )
    episodes = me.mind.episodes = [e for e in me.mind.episodes if strength(e, me.now_s) > FORGOTTEN]
    alike = [episode for episode in episodes if _is_like(episode, moment)]
    if alike:
        moment = _merge(min(alike, key=lambda episode: math.dist(episode.spot, me.spot)), moment)
    else:
        episodes.append(moment)
    if feeling.intensity >= VIVID_FROM:
        moment.vivid = True
        moment.strength = max(moment.strength, feeling.intensity)
    if len(episodes) > MAX_EPISODES:
        episodes.remove(min(episodes, key=lambda episode: strength(episode, me.now_s) * episode.intensity))


def recall_meeting(me: Thinker, other: str) -> None:
    for episode in me.mind.episodes:
        if episode.other == other and episode.last_s < me.mind.thought_s - 1.0:
            _relive(me, episode, 1.0, f"Seeing {me.name_of(other)} again")


def recall_place(me: Thinker) -> None:
    for episode in me.mind.episodes:
        distance_m = math.dist(episode.spot, me.spot)
        if distance_m > LEFT_THE_PLACE_M:
            episode.away = True
        elif episode.away and distance_m < SAME_PLACE_M:
            episode.away = False
            _relive(me, episode, PLACE_SHARE, "Coming back to the place")


def _is_like(episode: Episode, moment: Episode) -> bool:
    """The same feeling over the same person or thing, or else over the same sort of event in one place."""
    if episode.emotion != moment.emotion or episode.other != moment.other:
        return False
    return bool(moment.other) or (
        episode.event == moment.event and math.dist(episode.spot, moment.spot) < SAME_PLACE_M
    )


def _merge(episode: Episode, moment: Episode) -> Episode:
    faded = strength(episode, moment.last_s)
    episode.count += 1
    episode.strength = faded + REPETITION * (1.0 - faded)
    episode.last_s = moment.last_s
    episode.away = False
    if moment.intensity >= episode.intensity:  # the worst or best of them stands for all
        episode.text, episode.intensity, episode.spot = moment.text, moment.intensity, moment.spot
    return episode


def _relive(me: Thinker, episode: Episode, share: float, prompt: str) -> None:
    intensity = RECALL_SHARE * share * episode.intensity * strength(episode, me.now_s)
    if intensity > FORGOTTEN:
        times = (
            f"{episode.count} moments, such as"
            if episode.count > 1
            else f"a moment at {episode.last_s:.0f} s"
        )
        why = (sentence(f"{prompt} reminds {me.name} of {times}: {episode.text}"),)
        me.feel(Stir(episode.emotion, intensity, episode.other, f"the memory that {episode.text}", why))
