"""How an actor takes what happens: first by reflex, then by its goals, standards and attitudes."""

import re
from collections.abc import Iterator

from affect.appraisal import LOVE_FROM, PROSPECT, Judgement, appraise
from affect.emotions import EMOTIONS, MOOD_POINTS
from affect.mind import memory
from affect.mind.rules import EventRule
from affect.mind.state import USUAL_STANDARD, Happening, Intention, Percept, Prospect, Recent, Stir, Why
from affect.mind.thinker import Thinker, sentence, spaced

MAX_PROSPECTS = 16
LONGEST_TEXT = 180  # it becomes a feeling's cause, which a cue must be able to hold
WORTH_NOTICE = LOVE_FROM
ONLOOKER_SHARE = 0.4  # of the reflexes of the one to whom it happens
TO_THE_PURPOSE = 1.3  # what touches the present intention matters more
BIAS_OF_LIKING = 0.5  # a friend's faults look smaller, and a foe's merits
LIKING_BY_STAKE, LIKING_BY_PRAISE = 0.25, 0.2
PAIN_BY_NEUROTICISM, PLEASURE_BY_EXTRAVERSION = 0.35, 0.25
STRONG = 0.3  # a motive or a liking that is worth a mention
NO_RULE = EventRule()
PLEASANT = {emotion for emotion, point in zip(EMOTIONS, MOOD_POINTS, strict=True) if point[0] > 0}


def tell(me: Thinker, happening: Happening) -> str:
    """In words, with no full stop. A template's part in [brackets] is left out if it names nobody."""
    if happening.text:
        return happening.text[:LONGEST_TEXT]
    roles = {"by": happening.by, "to": happening.to, "topic": happening.topic}
    template = me.rules.event.get(happening.name, NO_RULE).text
    template = template or f"there is {spaced(happening.name)}[ by {{by}}][ for {{to}}][ over {{topic}}]"
    template = re.sub(r"\[([^]]*\{(by|to|topic)\}[^]]*)\]", lambda m: m[1] if roles[m[2]] else "", template)
    unnamed = {"by": "someone", "to": "everyone", "topic": "something"}
    text = re.sub(r"\{(by|to|topic)\}", lambda m: me.name_of(roles[m[1]]) or unnamed[m[1]], template)
    return text[:LONGEST_TEXT]


def culprit(me: Thinker, happening: Happening) -> str:
    """What a reflex is directed at."""
    points_out = me.rules.event.get(happening.name, NO_RULE).appeal and happening.topic
    return happening.topic if points_out else happening.by or happening.topic or happening.name


def react(me: Thinker, percept: Percept) -> None:
    """Primary emotions, such as a start or a gag, and what it does to the needs."""
    happening = percept.happening
    rule = me.rules.event.get(percept.happening.name, NO_RULE)
    if happening.by == me.id or happening.likelihood == 0.0:
        return
    text = tell(me, happening)
    concerned = happening.to in ("", me.id)
    why = (_source(me, percept, text),)
    strength = happening.strength * _weight_of_motives(me, rule) * (1.0 if concerned else ONLOOKER_SHARE)
    for emotion, intensity in rule.stirs.items():
        me.feel(
            Stir(emotion, _by_temper(me, emotion, intensity * strength), culprit(me, happening), text, why)
        )
    for need, change in rule.needs.items() if concerned else ():
        me.mind.needs[need] = max(0.0, min(me.mind.needs[need] + change * happening.strength, 1.0))
    if other := happening.by if concerned else "" if happening.by else happening.to:
        me.mind.recent.setdefault(other, {})[happening.name] = Recent(me.now_s, why)


def reappraise(me: Thinker, percept: Percept, aim: Intention | None) -> None:
    """Secondary emotions, and what the actor makes of those involved from now on."""
    happening = percept.happening
    rule = me.rules.event.get(percept.happening.name, NO_RULE)
    text = tell(me, happening)
    judgement = _judge(me, happening, rule, aim)
    why = (*_grounds(me, happening, rule, judgement), _source(me, percept, text))
    if rule.stirs.get("fear") and judgement.stake > 0:  # a false alarm
        me.feel(Stir("fear", -max(me.attitude(happening.by), 0.0), culprit(me, happening), text, why))

    prospect = _settle(me, happening)
    if judgement.likelihood == 1.0:
        _rule_out(me, happening, rule, why[-1])
        me.warm_to(happening.by, LIKING_BY_STAKE * judgement.stake + LIKING_BY_PRAISE * judgement.praise)
        trust = 1.0 + me.attitude(happening.by) if happening.by not in ("", me.id) else 1.0
        me.warm_to(happening.topic, rule.appeal * happening.strength * trust)
    beheld = max(
        filter(me.id.__ne__, (happening.topic, happening.by)), key=lambda id: abs(me.attitude(id)), default=""
    )
    judgement = judgement._replace(
        expected=prospect.stake if prospect else 0.0,
        appeal=me.attitude(beheld) if judgement.likelihood == 1.0 else 0.0,
    )
    for stir in _stirs(me, happening, judgement, beheld, text, (*_awaited(me, prospect), *why)):
        me.feel(stir)
    if 0.0 < judgement.likelihood < 1.0:
        me.mind.prospects = [*me.mind.prospects, Prospect(happening, judgement.stake)][-MAX_PROSPECTS:]
    else:
        memory.remember(me, happening, text)


def abandon(me: Thinker, happening: Happening) -> None:
    """Stop waiting for something, with no feeling about it."""
    _settle(me, happening)


def _judge(me: Thinker, happening: Happening, rule: EventRule, aim: Intention | None) -> Judgement:
    own_act, concerned = happening.by == me.id, happening.to in ("", me.id)
    liking_of_agent = 0.0 if own_act else me.attitude(happening.by)
    # People expect their own acts to be taken as they feel towards the one concerned.
    rapport = liking_of_agent if concerned else me.attitude(happening.to) if own_act else 0.0
    good = rule.good + rule.by_liking * rapport if happening.good is None else happening.good
    if concerned:
        good *= _weight_of_motives(me, rule)
    if happening.by and happening.topic and not happening.to and happening.good is None:
        good *= me.attitude(happening.topic)  # done to a thing, it matters to those who mind the thing
    elif own_act and not happening.to:
        good = 0.0
    if aim and aim.target and aim.target in (happening.by, happening.topic):
        good *= TO_THE_PURPOSE

    praise = sum(merit * _standard(me, name) for name, merit in rule.standards.items())
    praise = (praise if happening.praise is None else happening.praise) if happening.by else 0.0
    praise *= 1.0 + BIAS_OF_LIKING * liking_of_agent * (1 if praise > 0 else -1)
    if own_act and not concerned and praise < 0:
        praise *= max(me.care(happening.to), 0.0)  # people excuse themselves, unless they care for the victim
    return Judgement(
        good=_clamped(good * happening.strength),
        liking=None if concerned else me.care(happening.to),
        likelihood=rule.likelihood if happening.likelihood is None else happening.likelihood,
        praise=_clamped(praise * happening.strength),
        own_act=own_act,
    )


def _stirs(
    me: Thinker, happening: Happening, judgement: Judgement, beheld: str, text: str, why: Why
) -> Iterator[Stir]:
    agent = "" if judgement.own_act else happening.by
    targets = {"event": "", "subject": happening.to, "agent": agent, "object": beheld}
    for emotion, intensity, focus in appraise(judgement):
        if focus == "object":
            regard = f"{me.name} has come to {'like' if judgement.appeal > 0 else 'dislike'}"
            grounds = (f"{regard} {me.name_of(beheld)} ({judgement.appeal:+.2f}).", why[-1])
            yield Stir(emotion, intensity, beheld, text, grounds)
        else:
            yield Stir(emotion, _by_temper(me, emotion, intensity), targets[focus], text, why)


def _settle(me: Thinker, happening: Happening) -> Prospect | None:
    """Take away the prospect that this is news of, with the hope or fear that it gave."""
    prospect = next((p for p in me.mind.prospects if _is_news_of(me, happening, p.happening)), None)
    if prospect:
        me.mind.prospects.remove(prospect)
        cause = tell(me, prospect.happening)
        for feeling in [f for f in me.feelings.values() if f.emotion in PROSPECT and f.cause == cause]:
            me.feel(Stir(feeling.emotion, -1.0, feeling.target, cause, ()))
    return prospect


def _is_news_of(me: Thinker, news: Happening, awaited: Happening) -> bool:
    confirms = me.rules.event.get(news.name, NO_RULE).confirms if news.likelihood in (None, 1.0) else ()
    return (
        awaited.name in (news.name, *confirms)
        and _agree(news.to, awaited.to)
        and _agree(news.topic, awaited.topic)
    )


def _agree(one: str, other: str) -> bool:
    return one == other or not (one and other)


def _rule_out(me: Thinker, happening: Happening, rule: EventRule, source: str) -> None:
    """Losing rules out winning. An event that rules out itself does so for everyone else."""
    for prospect in list(me.mind.prospects):
        awaited = prospect.happening
        rival = prospect.happening.name == happening.name
        if (
            awaited.name in rule.rules_out
            and _agree(happening.topic, awaited.topic)
            and _agree(happening.to, awaited.to) != rival
        ):
            _settle(me, awaited)
            why = (*_awaited(me, prospect), "Now that cannot happen.", source)
            for emotion, intensity, _ in appraise(Judgement(likelihood=0.0, expected=prospect.stake)):
                me.feel(Stir(emotion, _by_temper(me, emotion, intensity), "", tell(me, happening), why))


def _awaited(me: Thinker, prospect: Prospect | None) -> Why:
    if not prospect:
        return ()
    return (f"{me.name} had {('hoped', 'feared')[prospect.stake < 0]} that {tell(me, prospect.happening)}.",)


def _grounds(me: Thinker, happening: Happening, rule: EventRule, judgement: Judgement) -> Iterator[str]:
    name = me.name
    verb = "is" if judgement.likelihood == 1.0 else "would be"
    if judgement.good:
        worth = f"It {verb} {'good' if judgement.good > 0 else 'bad'} for"
        if judgement.liking is not None:
            regard = "wishes well" if judgement.liking > 0 else "dislikes"
            yield f"{worth} {me.name_of(happening.to)}, whom {name} {regard}."
        else:
            cares = [spaced(m) for m, w in rule.motives.items() if w * me.mind.motives.get(m, 0.0) >= STRONG]
            yield f"{worth} {name}" + (f", who cares for {' and '.join(cares)}." if cares else ".")
    if judgement.praise:
        verdict = f"{name} {'approves' if judgement.praise > 0 else 'disapproves'} of it"
        yield verdict + (
            f", as a matter of {' and '.join(map(spaced, rule.standards))}." if rule.standards else "."
        )
    if not judgement.own_act and abs(liking := me.attitude(happening.by)) >= STRONG:
        regard = "likes" if liking > 0 else "dislikes"
        yield f"It comes from {me.name_of(happening.by)}, whom {name} {regard}."


def _source(me: Thinker, percept: Percept, text: str) -> str:
    likelihood = percept.happening.likelihood
    when = f"At {me.now_s:.0f} s, {me.name} {percept.how}"
    if likelihood == 0.0:
        return sentence(f"{when} that this will not happen: {text}")
    if likelihood is not None and likelihood < 1.0:
        return sentence(f"{when} that this is {likelihood:.0%} likely: {text}")
    return sentence(f"{when} this: {text}")


def _weight_of_motives(me: Thinker, rule: EventRule) -> float:
    return 1.0 + sum(weight * me.mind.motives.get(name, 0.0) for name, weight in rule.motives.items())


def _standard(me: Thinker, name: str) -> float:
    return me.mind.standards.get(name, USUAL_STANDARD) / USUAL_STANDARD


def _by_temper(me: Thinker, emotion: str, intensity: float) -> float:
    if emotion in PLEASANT:
        return max(intensity, 0.0) * (1.0 + PLEASURE_BY_EXTRAVERSION * me.traits["extraversion"])
    return max(intensity, 0.0) * (1.0 + PAIN_BY_NEUROTICISM * me.traits["neuroticism"])


def _clamped(value: float) -> float:
    return max(-1.0, min(value, 1.0))
