"""A method for each cue. Generated from server/cues/ by `uv run python -m tools.generate`."""

# fmt: off
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from offbook._sending import Handle, Sender
from offbook._types import ClipFile, Numbers, Sound

Emotion = Literal[
    "joy", "distress", "happy_for", "pity", "resentment", "gloating", "hope", "fear", "satisfaction",
    "disappointment", "fears_confirmed", "relief", "pride", "shame", "admiration", "reproach",
    "gratification", "remorse", "gratitude", "anger", "love", "hate", "surprise", "disgust", "contempt",
] | str  # everyday words work too


class Timed(TypedDict, total=False):
    id: str | int
    at: float


class Ranked(Timed, total=False):
    queue: bool
    priority: Literal["operator", "script", "will"]


class ActorCues(Sender[Handle]):
    def enter(
        self, position: Numbers | str | None = None, facing: float | Numbers | str | None = None,
        name: str | None = None, body: str | None = None, temperament: Mapping[str, Any] | None = None,
        style: str | None = None, voice: str | None = None, language: str | None = None,
        seat: str | None = None, left_hand: str | None = None, right_hand: str | None = None,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Brings an actor on. `ada`, `kofi`, `mei` and `theo` have their own bodies, styles and voices.

        position: By default the next free spot.
        facing: Which way to face.
        name: The display name.
        body: One of those four or your own. By default one is chosen.
        temperament: As the `temperament` cue sets it.
        style: From the library. By default its own, or else `plain`.
        voice: Such as `mei` or `espeak:fr`. By default the body's.
        language: Of its lines, such as `fr`.
        seat: A seat that it is already sitting on. Not a seesaw.
        left_hand: A prop that it is already holding in that hand.
        right_hand: Likewise.
        """
        return self._cue("enter", locals())

    def exit(self, **common: Unpack[Ranked]) -> Handle:
        """Takes an actor off. What it held falls."""
        return self._cue("exit", locals())

    def wear(self, body: str, **common: Unpack[Ranked]) -> Handle:
        """Changes the body where it is, as a cut. The actor keeps its feelings, voice and line, its seat,
        and what it holds.

        body: `ada`, `kofi`, `mei`, `theo`, or your own.
        """
        return self._cue("wear", locals())

    def cut(
        self, position: Numbers | str | None = None, facing: float | Numbers | str | None = None,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Moves an actor at once, and flags the frame as a cut.

        position: Where to stand.
        facing: Which way to face.
        """
        return self._cue("cut", locals())

    def feel(
        self, emotion: Emotion, intensity: float = 0.7, *, hold: bool = False, target: str | None = None,
        cause: str = "", overall: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Sets an emotion, which colours all that the actor does. The same emotion, target and cause again
        replaces it. With another target or cause it adds.

        emotion: Everyday words such as `happy`, `sad` and `afraid` work too.
        intensity: How strongly. 0 ends it.
        hold: Keep it from fading.
        target: Whom or what it is about, on stage or not.
        cause: What it is because of, such as `his lie`.
        overall: As a fader does: set what the emotion comes to over all its targets and causes.
        """
        return self._cue("feel", locals())

    def mood(
        self, pleasure: float | None = None, arousal: float | None = None, dominance: float | None = None, *,
        hold: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Sets the axes of the mood that are given: at least one.

        pleasure: From miserable to delighted.
        arousal: From drowsy to excited.
        dominance: From cowed to commanding.
        hold: Keep them from drifting with the emotions and the temperament.
        """
        return self._cue("mood", locals())

    def temperament(
        self, openness: float | None = None, conscientiousness: float | None = None,
        extraversion: float | None = None, agreeableness: float | None = None,
        neuroticism: float | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Sets the traits that are given, and so the mood that the actor returns to.

        openness: From conventional to curious.
        conscientiousness: From careless to careful.
        extraversion: From reserved to outgoing.
        agreeableness: From harsh to warm.
        neuroticism: From steady to nervous.
        """
        return self._cue("temperament", locals())

    def calm(self, **common: Unpack[Ranked]) -> Handle:
        """Ends every emotion, hold and mask, and puts the mood back at the temperament."""
        return self._cue("calm", locals())

    def like(self, target: str, value: float, **common: Unpack[Ranked]) -> Handle:
        """Sets how much an actor likes someone or something: how near it stands, and how it takes them.

        target: An actor or a thing, on stage or not, or a kind of thing.
        value: From loathing to love.
        """
        return self._cue("like", locals())

    def look(
        self, target: Numbers | str | None = None, *, steady: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Attends to a place, stepping round if it is behind, unless told since which way to face.

        target: `[x, z]` is at eye level. With none, the look ends.
        steady: Do not glance away, as the mood would otherwise have it.
        """
        return self._cue("look", locals())

    def stop(self, **common: Unpack[Ranked]) -> Handle:
        """Ends the actions, speech and queue up to its own `priority`, the look and any outside pose.
        Feelings stay.
        """
        return self._cue("stop", locals())

    def gain(
        self, layer: Literal["posture", "hands", "noise", "breath", "sway", "gaze", "blink", "face", "talk",
        "resting", "movement"], value: float, **common: Unpack[Ranked],
    ) -> Handle:
        """Turns a layer of the body's own motion down or up.

        layer: The layer.
        value: 1 is as tuned.
        """
        return self._cue("gain", locals())

    def pose(
        self, bones: Mapping[str, Numbers] | None = None, weight: float = 1.0,
        position: Numbers | None = None, facing: float | None = None, face: Mapping[str, float] | None = None,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Poses the actor from outside. With `position` or `facing`, the sender owns the root until `stop`
        or a `pose` with only `"weight": 0`, and the feet step to keep up. A jump of over 2.5 m, or from a
        seat, is a cut.

        bones: VRM bone names and normalised rotations.
        weight: How far those bones and channels obey. 0 hands them back.
        position: Where the root is.
        facing: Which way the root faces.
        face: ARKit channel names and values. Speech keeps the jaw and lips.
        """
        return self._cue("pose", locals())

    def track(
        self, region: Literal["all", "face", "eyes", "body", "upper_body", "arms", "hands", "gaze", "lids",
        "brows", "mouth", "head", "torso", "left_arm", "right_arm", "left_hand", "right_hand", "legs",
        "root"] = "all", weight: float = 1.0, *, only: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Gives a region of the body to the actor's tracker, or hands it back. An actor enters with every
        region given. It keeps whatever no stream carries.

        region: The region.
        weight: How far it obeys. 0 hands it back.
        only: Hand every other region back.
        """
        return self._cue("track", locals())

    def walk(
        self, to: Numbers | str, speed: float | None = None, facing: float | Numbers | str | None = None,
        distance: float | None = None, *, follow: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Goes to a place, round obstacles and other actors. Above about 2 m/s a walk becomes a run.

        to: Where to go.
        speed: In m/s. By default the mood sets it.
        facing: Which way to face on arrival.
        distance: Metres to stop short. Of an actor, by default 0.6 to 2.2, by liking.
        follow: Keep up with the actor that `to` names, until stopped.
        """
        return self._cue("walk", locals())

    def run(
        self, to: Numbers | str, speed: float | None = None, facing: float | Numbers | str | None = None,
        distance: float | None = None, *, follow: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Runs to a place, round obstacles and other actors.

        to: Where to go.
        speed: In m/s. By default the mood sets it.
        facing: Which way to face on arrival.
        distance: Metres to stop short. Of an actor, by default 0.6 to 2.2, by liking.
        follow: Keep up with the actor that `to` names, until stopped.
        """
        return self._cue("run", locals())

    def turn(
        self, to: float | Numbers | str | None = None, by: float | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Steps round. Give either `to` or `by`.

        to: Which way to face.
        by: Degrees to the left. Negative is to the right.
        """
        return self._cue("turn", locals())

    def sit(self, on: str, against: str | None = None, **common: Unpack[Ranked]) -> Handle:
        """Walks to a seat and sits, or sits on the floor.

        on: The seat, or `floor`.
        against: On the floor, an obstacle to rest the back on.
        """
        return self._cue("sit", locals())

    def stand(self, **common: Unpack[Ranked]) -> Handle:
        """Gets up from any posture. Any action that needs to does this by itself."""
        return self._cue("stand", locals())

    def reach(
        self, target: Numbers | str, hand: Literal["left", "right"] | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Puts a wrist on a target, leaning, crouching or walking as needed. The hand then keeps its place
        and turn until it is released or the actor moves off.

        target: Where the wrist goes.
        hand: By default the actor chooses a free one.
        """
        return self._cue("reach", locals())

    def point(
        self, target: Numbers | str, hand: Literal["left", "right"] | None = None, seconds: float = 1.2, *,
        hold: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Points at a place.

        target: What to point at.
        hand: By default the actor chooses a free one.
        seconds: For how long.
        hold: Keep the pose until `release` or `stop`.
        """
        return self._cue("point", locals())

    def release(self, hand: Literal["left", "right"] | None = None, **common: Unpack[Ranked]) -> Handle:
        """Lets go of a held reach, point or gesture. A carried prop stays in the hand.

        hand: By default both.
        """
        return self._cue("release", locals())

    def take(
        self, prop: str, hand: Literal["left", "right"] | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Fetches a prop, and carries it from then on.

        prop: The prop.
        hand: By default the actor chooses a free one.
        """
        return self._cue("take", locals())

    def put(
        self, on: Numbers | str | None = None, prop: str | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Puts down what the actor holds.

        on: Where. By default on the floor ahead.
        prop: Which prop, if it holds two.
        """
        return self._cue("put", locals())

    def give(self, to: str, prop: str | None = None, **common: Unpack[Ranked]) -> Handle:
        """Hands a prop to another actor, fetching it first if need be.

        to: The other actor.
        prop: By default one that the actor holds.
        """
        return self._cue("give", locals())

    def gesture(
        self, name: str, size: float = 1.0, hand: Literal["left", "right"] | None = None, *,
        hold: bool = False, **common: Unpack[Ranked],
    ) -> Handle:
        """Performs a gesture from the library, such as `wave`, `nod` or `shrug`.

        name: The gesture.
        size: How large. 1 is as written.
        hand: By default the actor chooses a free one.
        hold: Keep the pose until `release` or `stop`.
        """
        return self._cue("gesture", locals())

    def routine(
        self, name: str, target: Numbers | str | None = None, times: int = 1, **common: Unpack[Ranked],
    ) -> Handle:
        """Runs a routine from the library: a list of steps.

        name: The routine.
        target: What `$target` stands for in its steps.
        times: How many times over.
        """
        return self._cue("routine", locals())

    def wait(self, seconds: float, **common: Unpack[Ranked]) -> Handle:
        """Takes time in a queue.

        seconds: How long.
        """
        return self._cue("wait", locals())

    def kneel(self, knees: Literal["1", "2"] | None = None, **common: Unpack[Ranked]) -> Handle:
        """Kneels where there is room.

        knees: On how many. By default the mood chooses.
        """
        return self._cue("kneel", locals())

    def crouch(self, **common: Unpack[Ranked]) -> Handle:
        """Squats on the balls of the feet."""
        return self._cue("crouch", locals())

    def lie(self, on: str = "floor", **common: Unpack[Ranked]) -> Handle:
        """Lies down, where there is room.

        on: A bed, or `floor`.
        """
        return self._cue("lie", locals())

    def lean(
        self, on: str, by: Literal["back", "elbows", "hands", "hip"] | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Walks to a counter, table or wall, and leans on it.

        on: The obstacle.
        by: What takes the weight. By default, whatever suits the mood and the height.
        """
        return self._cue("lean", locals())

    def touch(
        self, to: str, how: Literal["grab", "handshake", "help_up", "high_five", "hold_hands", "hug", "kiss",
        "push", "shoulder", "slap"] = "shoulder", **common: Unpack[Ranked],
    ) -> Handle:
        """Goes to another actor and touches them. They answer by their mood and liking, and may refuse.

        to: The other actor.
        how: `grab` and `hold_hands` last until `release` or `stop`, or until they are pulled apart.
        """
        return self._cue("touch", locals())

    def open(self, thing: str, **common: Unpack[Ranked]) -> Handle:
        """Goes to a door or a cupboard, and opens it by its handle.

        thing: An obstacle whose shape is `door` or `cupboard`.
        """
        return self._cue("open", locals())

    def close(self, thing: str, **common: Unpack[Ranked]) -> Handle:
        """Shuts a door or a cupboard. An angry actor slams it.

        thing: An obstacle whose shape is `door` or `cupboard`.
        """
        return self._cue("close", locals())

    def throw(
        self, target: Numbers | str, prop: str | None = None, hard: bool | None = None,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Throws a prop. Another actor catches a gentle throw, if it has a hand free.

        target: Where it goes.
        prop: It is fetched if need be. By default one that the actor holds.
        hard: Overarm, to hit. By default the mood decides.
        """
        return self._cue("throw", locals())

    def drop(self, prop: str | None = None, **common: Unpack[Ranked]) -> Handle:
        """Lets a prop fall.

        prop: Which prop, if it holds two.
        """
        return self._cue("drop", locals())

    def pour(
        self, into: str, prop: str | None = None, seconds: float = 1.6, **common: Unpack[Ranked],
    ) -> Handle:
        """Pours from a bottle, can or cup.

        into: A cup. Whoever holds it holds it out.
        prop: It is fetched if need be. By default one that the actor holds.
        seconds: How long it flows.
        """
        return self._cue("pour", locals())

    def strike(
        self, on: str, hand: Literal["left", "right"] | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Brings a fist down on a table or a counter. What stands there jumps.

        on: The obstacle.
        hand: By default the actor chooses a free one.
        """
        return self._cue("strike", locals())

    def condition(
        self, name: Literal["impatient", "tired", "drunk", "cold", "out_of_breath", "excited", "suspicious",
        "tearful", "sobbing", "laughing", "raging", "elated"], amount: float = 0.8, **common: Unpack[Ranked],
    ) -> Handle:
        """Puts the body in a state that is not a mood, until it is set to 0. Several can combine.

        name: The condition.
        amount: 0 ends it.
        """
        return self._cue("condition", locals())

    def clip(
        self, name: str | None = None, file: ClipFile | None = None, loop: bool | None = None,
        mood: float | None = None, pace: float | None = None, mirror: bool | None = None,
        parts: Sequence[str] | str | None = None, root_motion: bool | None = None, *, hold: bool = False,
        seconds: float | None = None, animation: str = "", start: float = 0.0, end: float | None = None,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Plays one of your own animation clips, under the actor's mood. Give either `name` or `file`.
        What is left out is as the library has it, or else as each field says.

        name: A clip in the library.
        file: A BVH, FBX, GLB, glTF, VRMA or take beside the show, or one that was uploaded.
        loop: Go round until it is stopped, or for `seconds`. By default once.
        mood: How far the mood colours it. 0 is the clip exactly. By default 1.
        pace: Scales its speed. By default 1.
        mirror: Swap left and right.
        parts: The parts of the body, such as `upper_body` or `right_arm+head`. By default all.
        root_motion: If false, a clip that travels is played on the spot.
        hold: Keep its last pose until `release` or `stop`.
        seconds: End after this long, if it has not ended by then.
        animation: Which one, in a `file` of several. In a take, which actor.
        start: Use the `file` only from this many seconds.
        end: And only up to this many.
        """
        return self._cue("clip", locals())

    def drink(self, target: str, seconds: float | None = None, **common: Unpack[Ranked]) -> Handle:
        """Drinks in sips. A can from a vending machine is gone afterwards.

        target: A prop, which is fetched and then kept; or a `vending` obstacle.
        seconds: How long, once it has begun. By default a natural while.
        """
        return self._cue("drink", locals())

    def eat(self, target: str, seconds: float | None = None, **common: Unpack[Ranked]) -> Handle:
        """Eats, with bites and chewing. A snack from a vending machine is gone afterwards.

        target: A prop, which is fetched and then kept; or a `vending` obstacle.
        seconds: How long, once it has begun. By default a natural while.
        """
        return self._cue("eat", locals())

    def operate(self, target: str, seconds: float | None = None, **common: Unpack[Ranked]) -> Handle:
        """Goes to a machine and plays it.

        target: An obstacle whose shape is `machine`.
        seconds: How long, once it has begun. By default a natural while.
        """
        return self._cue("operate", locals())

    def ride(self, on: str, seconds: float | None = None, **common: Unpack[Ranked]) -> Handle:
        """Gets on a seesaw, waits for a partner, rides it, and gets off.

        on: A seat whose shape is `seesaw`.
        seconds: How long, once it has begun. By default a natural while.
        """
        return self._cue("ride", locals())

    def join(self, group: str | None = None, **common: Unpack[Ranked]) -> Handle:
        """Joins a group. Members who are going to the same place keep together.

        group: Any name. Without one, the actor leaves its group.
        """
        return self._cue("join", locals())

    def flee(self, target: Numbers | str, distance: float = 8.0, **common: Unpack[Ranked]) -> Handle:
        """Runs away, round obstacles, and turns to look back. Those who flee the same thing keep together.

        target: What to run from.
        distance: Metres from it at which to stop.
        """
        return self._cue("flee", locals())

    def say(
        self, text: str = "", to: str | None = None, voice: str | None = None, language: str | None = None, *,
        interrupt: bool = True, gestures: bool = True, open: bool = False, audio: Sound | None = None,
        pcm_rate: int | None = None, timings: Sequence[Mapping[str, Any]] | None = None,
        act: str | None = None, topic: str | None = None, pace: float = 1.0, size: float = 1.0,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Speaks a line, with lips, breath, head, hands and eyes, and a listener who reacts.

        text: The words. They may hold `*stress*`, and `[sad]`, `[pause]`, `[shrug]` and the like.
        to: By default whoever the actor is attending to.
        voice: By default that of `enter`.
        language: By default that of `enter`.
        interrupt: Replace the line being spoken. If false, wait for it.
        gestures: If false, only the gestures that the text asks for.
        open: More will come by `append`.
        audio: Your own recording, of which `text` is the transcript.
        pcm_rate: `audio` is bare 16-bit mono samples at this rate.
        timings: When each `word` or `phoneme` of `audio` has its `start` and `end`.
        act: What the line does, such as `insult`. Its hearers appraise that.
        topic: What the act is about, such as the thing admired.
        pace: Scales the speed of the words, but not of your own `audio`.
        size: Scales its gestures, and the loudness of the words.
        """
        return self._cue("say", locals())

    def append(
        self, text: str = "", *, end: bool = False, line: str | int | None = None, audio: Sound | None = None,
        timings: Sequence[Mapping[str, Any]] | None = None, **common: Unpack[Ranked],
    ) -> Handle:
        """Adds to an open line. Chunks may be cut anywhere, and each sentence is spoken once it is whole.

        text: More words.
        end: This is the last chunk.
        line: The `id` of its `say`, or its `utterance`.
        audio: More sound: a whole file, or samples if the line has `pcm_rate`.
        timings: When each `word` or `phoneme` of `audio` has its `start` and `end`.
        """
        return self._cue("append", locals())

    def hush(self, line: str | int | None = None, **common: Unpack[Ranked]) -> Handle:
        """Cancels all lines that are being spoken or wait their turn.

        line: Only the line with this `id` or `utterance`, even if it is still to come.
        """
        return self._cue("hush", locals())

    def listen(self, to: str | None = None, seconds: float | None = None, **common: Unpack[Ranked]) -> Handle:
        """Attends and nods.

        to: By default whoever speaks, or a user who is not on stage.
        seconds: With none the cue is done at once, and lasts until `listen`, `think`, `stop` or the next
        line.
        """
        return self._cue("listen", locals())

    def think(self, seconds: float | None = None, **common: Unpack[Ranked]) -> Handle:
        """Looks away and ponders, and after a while puts a hand to the chin.

        seconds: With none the cue is done at once, and lasts until `listen`, `think`, `stop` or the next
        line.
        """
        return self._cue("think", locals())

    def test_pattern(self, **common: Unpack[Ranked]) -> Handle:
        """Raises the left arm, shuts the right eye and takes a step forward, for checking an engine. The
        actor holds that until `release` or `stop`.
        """
        return self._cue("test_pattern", locals())

    def autonomy(self, level: float = 1.0, **common: Unpack[Ranked]) -> Handle:
        """Sets how much life of its own an actor has. Direction always wins, and its life resumes
        afterwards.

        level: At 0 it does only as it is told. Below 0.5 it reacts, but stays where it was put.
        """
        return self._cue("autonomy", locals())

    def mask(
        self, emotion: Emotion | None = None, behind: Emotion | None = None, effort: float = 1.0,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Hides a feeling. It still leaks, through flashes in the face, the hands, the breath and the
        eyes.

        emotion: It is hidden with all that are as pleasant or unpleasant. By default, all.
        behind: What is shown instead. By default, nothing.
        effort: How much is held back. 0 drops the mask.
        """
        return self._cue("mask", locals())

    def motive(
        self, name: Literal["power", "independence", "curiosity", "acceptance", "order", "saving", "honour",
        "idealism", "social_contact", "family", "status", "vengeance", "romance", "eating", "exercise",
        "tranquillity"], value: float, **common: Unpack[Ranked],
    ) -> Handle:
        """Sets how much an actor cares for one of Reiss's 16 basic desires.

        name: Which.
        value: 0 is as most people do.
        """
        return self._cue("motive", locals())

    def need(
        self, name: Literal["energy", "hunger", "thirst", "anxiety", "shyness"], value: float,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Sets a need, which runs on from there while the actor has autonomy.

        name: Which.
        value: Its level.
        """
        return self._cue("need", locals())

    def standard(self, name: str, value: float, **common: Unpack[Ranked]) -> Handle:
        """Sets how firmly an actor holds to a standard, by which it judges its own and others' acts.

        name: One that an event of the library uses, such as `honesty`.
        value: Most people have 0.6. Below 0, the actor admires a breach.
        """
        return self._cue("standard", locals())

    def senses(
        self, sight: float | None = None, field_of_view: float | None = None, hearing: float | None = None,
        **common: Unpack[Ranked],
    ) -> Handle:
        """Sets how far an actor perceives.

        sight: In metres. It starts at 20.
        field_of_view: In degrees, about its line of sight. It starts at 170.
        hearing: In metres, for a speaking voice. It starts at 8.
        """
        return self._cue("senses", locals())

    def pursue(self, goal: str, target: Numbers | str | None = None, **common: Unpack[Ranked]) -> Handle:
        """Carries out the plan of a goal. This is the cue that an autonomous actor gives itself.

        goal: A goal of the library.
        target: What its plan means by `$target`.
        """
        return self._cue("pursue", locals())


class StageCues(Sender[Handle]):
    def event(
        self, name: str, by: str | None = None, to: str | None = None, topic: str | None = None,
        likelihood: float | None = None, strength: float = 1.0, good: float | None = None,
        praise: float | None = None, text: str = "", position: Numbers | str | None = None,
        sense: Literal["hearing", "sight"] | None = None, witnesses: Sequence[str] | None = None,
        **common: Unpack[Timed],
    ) -> Handle:
        """Tells the stage that something has happened, or may. Each witness takes it in their own way.

        name: An event of the library, or any name with `good` or `praise`.
        by: Who did it, on stage or not.
        to: To whom it happened. By default, to whoever witnesses it.
        topic: What it is about, such as the thing that was stolen.
        likelihood: Below 1, it may yet happen. Send it again with 1 if it does, or 0 if it never will.
        strength: Scales all that it does.
        good: How good it is for `to`, in place of the library's.
        praise: How praiseworthy `by` is, in place of the library's.
        text: In your own words, for explanations.
        position: Where. By default at `by`, `topic` or `to`; if none is on stage, everyone learns of it.
        sense: How it is noticed.
        witnesses: Just these learn of it, wherever they are.
        """
        return self._cue("event", locals())

    def story(
        self, theme: str | None = None, time: str | None = None, place: str | None = None,
        **common: Unpack[Timed],
    ) -> Handle:
        """Sets what all believe of the story. A goal's wish can depend on it.

        theme: Such as `conversation`.
        time: Such as `day` or `night`.
        place: Such as `outdoors`.
        """
        return self._cue("story", locals())

    def nature(
        self, name: str, kind: str | None = None, features: Sequence[str] | None = None,
        smell: float | None = None, taste: float | None = None, touch: float | None = None,
        **common: Unpack[Timed],
    ) -> Handle:
        """Says what a thing on the set is to those who notice it. By default its name or its shape says.

        name: The thing's name.
        kind: A kind of the library.
        features: From general to particular. It is taken for the nearest known kind.
        smell: From foul to lovely. By default that of its kind.
        taste: From foul to lovely. By default that of its kind.
        touch: From foul to lovely. By default that of its kind.
        """
        return self._cue("nature", locals())

    def mark(
        self, name: str, position: Numbers, facing: float | None = None, *, clear: bool = False,
        **common: Unpack[Timed],
    ) -> Handle:
        """Names a place.

        name: The thing's name.
        position: Where it is.
        facing: An actor who walks to it, or enters on it, faces so.
        clear: If furniture or an actor is in the way, take the nearest place with room.
        """
        return self._cue("mark", locals())

    def obstacle(
        self, name: str, position: Numbers, size: Numbers | None = None, facing: float | None = None,
        shape: Literal["box", "counter", "cupboard", "door", "machine", "table", "vending"] | None = None, *,
        clear: bool = False, open: bool | None = None, **common: Unpack[Timed],
    ) -> Handle:
        """Adds or moves something to walk round and to put props on.

        name: The thing's name.
        position: The middle of its base.
        size: By default its shape's.
        facing: Which way it faces.
        shape: A new one is a `box`.
        clear: If furniture or an actor is in the way, take the nearest place with room.
        open: Of a door or a cupboard. A new one is shut.
        """
        return self._cue("obstacle", locals())

    def seat(
        self, name: str, position: Numbers, facing: float | None = None, height: float | None = None,
        shape: Literal["bar_stool", "bed", "bench", "chair", "seesaw", "sofa", "stool"] | None = None, *,
        clear: bool = False, **common: Unpack[Timed],
    ) -> Handle:
        """Adds or moves a seat. It needs 0.7 m clear in front of each place, or a seesaw beyond each end.
        A chair may be tucked in at a table.

        name: The thing's name.
        position: The middle of its base.
        facing: Which way it faces.
        height: In metres. By default its shape's, which for most is 0.45.
        shape: A new one is a `stool`.
        clear: If furniture or an actor is in the way, take the nearest place with room.
        """
        return self._cue("seat", locals())

    def prop(
        self, name: str, position: Numbers | str, shape: Literal["ball", "book", "bottle", "box", "broom",
        "camera", "can", "crate", "cup", "pole", "snack"] | None = None, size: Numbers | None = None,
        facing: float | None = None, **common: Unpack[Timed],
    ) -> Handle:
        """Adds or moves something to hold.

        name: The thing's name.
        position: At `[x, z]` or a name, it rests on whatever is there.
        shape: A new one is a `cup`.
        size: By default its shape's. Only a `crate`, `broom` or `pole` may pass 0.5 m.
        facing: Which way it faces.
        """
        return self._cue("prop", locals())

    def remove(self, name: str, **common: Unpack[Timed]) -> Handle:
        """Takes a mark, obstacle, seat or prop away.

        name: The thing's name.
        """
        return self._cue("remove", locals())

    def record(self, *, on: bool = True, name: str | None = None, **common: Unpack[Timed]) -> Handle:
        """Starts recording a new take, or stops. `offbook perform` passes over it.

        on: If false, stop.
        name: A plain name for the take. The server chooses the folder.
        """
        return self._cue("record", locals())

    def panic(self, **common: Unpack[Timed]) -> Handle:
        """Makes everyone silent and neutral, ahead of any cues that are still on their way to the stage.
        It ends all speech, actions, queued and scheduled cues, feelings, holds, looks, outside poses and
        autonomy, and undoes `pause` and `speed`. Actors keep their places, seats and props. A screenplay
        is held, and a replay pauses.
        """
        return self._cue("panic", locals())

    def reload(self, **common: Unpack[Timed]) -> Handle:
        """Reads the show and its library files again, as saving one of them does."""
        return self._cue("reload", locals())

    def pause(self, **common: Unpack[Timed]) -> Handle:
        """Holds the clock and the sound. Frames keep coming. `offbook perform` passes over it."""
        return self._cue("pause", locals())

    def resume(self, **common: Unpack[Timed]) -> Handle:
        """Lets the clock and the sound go on."""
        return self._cue("resume", locals())

    def speed(self, value: float, **common: Unpack[Timed]) -> Handle:
        """Scales time. On a stage that is acting, lines keep their own pace. A replay has sound only at 1.

        value: 1 is real time.
        """
        return self._cue("speed", locals())

    def seek(self, to: float, **common: Unpack[Timed]) -> Handle:
        """Jumps to a time in a replay.

        to: In the take's seconds.
        """
        return self._cue("seek", locals())

    def loop(
        self, *, on: bool = True, start: float = 0.0, end: float | None = None, **common: Unpack[Timed],
    ) -> Handle:
        """Chooses the part of a replay to play, and whether it repeats.

        on: Repeat it.
        start: In the take's seconds.
        end: By default the take's end.
        """
        return self._cue("loop", locals())

    def go(self, **common: Unpack[Timed]) -> Handle:
        """Lets a screenplay that is held go on."""
        return self._cue("go", locals())

    def hold(self, **common: Unpack[Timed]) -> Handle:
        """Holds the screenplay once the speech or move under way is over. The actors stay alive."""
        return self._cue("hold", locals())

    def jump(
        self, number: int | None = None, line: int | None = None, scene: int | None = None,
        **common: Unpack[Timed],
    ) -> Handle:
        """Cuts to a place in the screenplay. Give one of the three. The actors keep their minds.

        number: A speech, counted from 1 over the whole play.
        line: A line of the file.
        scene: A scene, counted from 1.
        """
        return self._cue("jump", locals())
