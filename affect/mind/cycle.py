"""The cycle of Thumé and da Silva, "An extended EBDI Model Applied to Autonomous Digital Actors"."""

from collections.abc import Sequence

from affect.mind import beliefs, desires, intentions, judging
from affect.mind.beliefs import Glimpse
from affect.mind.thinker import Thinker


def think(me: Thinker, glimpses: Sequence[Glimpse]) -> None:
    """What it comes to is left in `me`: feelings that were stirred, and turns of intention to plan for."""
    # Revise beliefs: from the senses, from messages, and from the story.
    percepts = beliefs.from_senses(me, glimpses) + beliefs.from_messages(me)
    situation = beliefs.from_story(me) | desires.feel_needs(me)

    # React, before any thought.
    for percept in percepts:
        judging.react(me, percept)
    intentions.review(me, percepts)

    # Filter the desires down to one intention.
    choice = intentions.choose(me, situation, bool(percepts))

    # Reappraise in the light of that intention, and filter again if it changes anything.
    for percept in percepts:
        judging.reappraise(me, percept, choice)
    if percepts:
        choice = intentions.choose(me, situation, has_news=True)

    # Commit. The stage turns a new intention's plan into cues.
    intentions.commit(me, choice)
    beliefs.forget(me)
