"""Play feelings on the muscles of the face, and turn the muscles into ARKit channels."""

from typing import Annotated

from common.arrays import Floats
from motion.core.chance import noise
from motion.core.compiled import NumpyRecord, kernel
from motion.core.formulas import evaluate
from motion.core.scalars import clamp, mix, ramp
from motion.core.springs import Spring, follow
from motion.humanoid.context import TickContext
from motion.humanoid.eyes.blink import Blink, close_lids
from motion.humanoid.eyes.gaze import Gaze
from motion.humanoid.face.lips import shape_speech
from motion.humanoid.face.muscles import MAX_MUSCLES, Chord, Muscles
from motion.humanoid.talk.curves import Score
from motion.rig import arkit
from motion.rig.skeleton import sign_of

FAINTEST = 0.005
# A held expression swells and ebbs, or it becomes a mask.
EBB, EBB_HZ, EBB_NOISE = 0.13, 0.3, 500
LETS_GO, LETTING_GO_HZ, LETTING_GO_NOISE = 0.3, 0.28, 740
SWELL_UP, SWELL_DOWN = 0.3, 0.45
STIR_HZ, STIR_NOISE = 0.22, 540
ASYMMETRY_DRIFT, ASYMMETRY_HZ, ASYMMETRY_NOISE = 0.05, 0.1, 580
OTHER_SIDE_SLOWER = 1.25
WINK_HALF_LIFE_S = 0.06
FLASH_HALF_LIFE_S = 0.06
MOOD_GIVES_WAY = 0.8  # to a full emotion


class Face(NumpyRecord):
    blink: Blink
    winking: bool  # the right eye, for the test pattern
    wink: Spring
    haste: float  # 1 while a hidden feeling flashes and is covered again
    asymmetry: float  # how much weaker the other side is than the leading one
    wanted: Annotated[Floats, 2, MAX_MUSCLES]  # leading side, other side
    tension: Annotated[list[Spring], 2 * MAX_MUSCLES]
    channels: Annotated[Floats, arkit.CHANNEL_COUNT]


@kernel
def play_feelings(face: Face, muscles: Muscles, shown: Floats, mood: Floats, ctx: TickContext) -> None:
    """Decide how hard each muscle should pull."""
    face.wanted.fill(0.0)
    strongest = 0.0
    for i in range(len(shown)):
        if shown[i] > FAINTEST:
            ebb = EBB * ctx.gains.noise * noise(ctx.key, EBB_NOISE + i, ctx.time * EBB_HZ)
            swell = 1.0 + ctx.qualities.swell * (SWELL_UP if ctx.qualities.swell > 0.0 else SWELL_DOWN)
            # The curve lets a mild feeling show, as it does on a real face.
            strength = shown[i] * (1.4 - 0.4 * shown[i]) * (1.0 - EBB / 2 + ebb) * swell
            sound_chord(face, muscles.emotions[i], strength)
            strongest = max(strongest, shown[i])
    if strongest > 0.0:
        _play_on_each_muscle(face, muscles, ctx)
    for axis in range(len(mood)):
        chord = muscles.moods[2 * axis + int(mood[axis] < 0.0)]
        sound_chord(face, chord, abs(mood[axis]) * (1.0 - MOOD_GIVES_WAY * strongest))


@kernel
def _play_on_each_muscle(face: Face, muscles: Muscles, ctx: TickContext) -> None:
    """One muscle lets go for a while as the others hold, so that the shape changes and not only its size."""
    for m in range(muscles.count):
        if face.wanted[0, m] > 0.0:
            spell = ramp(noise(ctx.key, LETTING_GO_NOISE + m, ctx.time * LETTING_GO_HZ), 0.05, 0.6)
            for role in range(2):
                face.wanted[role, m] *= 1.0 - LETS_GO * min(ctx.gains.noise, 1.5) * spell


@kernel
def sound_chord(face: Face, chord: Chord, strength: float) -> None:
    """Add a chord. Each takes its share of the pull that is left, so together they never pass 1."""
    for role in range(2):
        for muscle in range(MAX_MUSCLES):
            pull = min(chord.pull[role, muscle] * strength, 1.0)
            face.wanted[role, muscle] += pull * (1.0 - face.wanted[role, muscle])


@kernel
def move_face(face: Face, muscles: Muscles, gaze: Gaze, score: Score, ctx: TickContext) -> None:
    face.channels.fill(0.0)
    drift = noise(ctx.key, ASYMMETRY_NOISE, ctx.time * ASYMMETRY_HZ)
    asymmetry = face.asymmetry + ASYMMETRY_DRIFT * drift * ctx.gains.noise
    for m in range(muscles.count):
        muscle = muscles.each[m]
        stir = 0.0
        if muscle.stir > 0.0:
            stir = muscle.stir * ctx.gains.noise * noise(ctx.key, STIR_NOISE + m, ctx.time * STIR_HZ)
        # Speech and feeling are settled muscle by muscle, so the eyes keep what the mouth gives up.
        kept = clamp(1.0 - evaluate(muscle.yields, score.now.values), 0.0, 1.0) if score.playing else 1.0
        for side in range(2):
            role = int(sign_of(side) != ctx.lead)
            freedom = max(1.0 - evaluate(muscle.opposed_by, face.wanted[role]), 0.0)
            wanted = (face.wanted[role, m] + stir) * freedom * (1.0 - asymmetry * role) * ctx.gains.face
            spring = face.tension[2 * m + side]
            if wanted <= 0.0 and spring.value == 0.0:
                continue
            half_life_s = muscle.onset_s if wanted > spring.value else muscle.release_s
            half_life_s *= OTHER_SIDE_SLOWER if role else 1.0
            half_life_s = mix(half_life_s, FLASH_HALF_LIFE_S, face.haste)
            tension = follow(spring, clamp(wanted, 0.0, 1.0), half_life_s, ctx.dt)
            half = muscle.channels[side]
            for term in range(half.terms):
                face.channels[half.source[term]] += half.gain[term] * tension * kept

    if score.playing:
        shape_speech(face.channels, muscles, score.now)
    _move_lids(face, gaze, close_lids(face.blink, gaze.shift, ctx), ctx.dt)
    for channel in range(arkit.CHANNEL_COUNT):
        face.channels[channel] = clamp(face.channels[channel], 0.0, 1.0)


@kernel
def _move_lids(face: Face, gaze: Gaze, blink: float, dt: float) -> None:
    """The lids follow the eyes, and a blink closes them from wherever they are."""
    wink = follow(face.wink, 1.0 if face.winking else 0.0, WINK_HALF_LIFE_S, dt)
    for side in range(2):
        closed = max(blink, wink * side)
        eye = face.channels[side * arkit.CHANNELS_PER_EYE :]
        outward, down = sign_of(side) * gaze.eye_yaw / arkit.FULL_LOOK, gaze.eye_pitch / arkit.FULL_LOOK
        eye[arkit.LOOK_OUT], eye[arkit.LOOK_IN] = outward, -outward
        eye[arkit.LOOK_DOWN], eye[arkit.LOOK_UP] = down, -down
        eye[arkit.EYE_BLINK] += closed * (1.0 - eye[arkit.EYE_BLINK])
        eye[arkit.EYE_WIDE] *= 1.0 - closed
        eye[arkit.EYE_SQUINT] *= 1.0 - closed
