"""Small plays, made without reading a script."""

from server import cues
from server.screenplay.play import Character, Play, Scene, Speech

CAST = {"ada": "Ada", "theo": "Theo", "old_zoe": "Old Zoë"}
QUARREL = [
    "ada: You are home late.",
    "theo: The train was held outside the station.",
    "ada: No.",
    "theo: I called you twice.",
    "ada: No.",
    "theo: Then the phone must have been off, because I did.",
    "ada: I love you.",
    "theo: What?",
    "ada: I loved you.",
    "theo: Sit down.",
]


def play_of(lines=QUARREL, notes=None):
    speeches = []
    for number, written in enumerate(lines, 1):
        speaker, words = written.split(": ")
        to, own = "ada" if speaker == "theo" else "theo", (notes or {}).get(number, ())
        speeches.append(Speech(number, 3 * number, speaker, words, words, to, notes=own))
    cast = tuple(
        Character(id, name, "ada", "ada", "plain", cues.Enter(actor=id)) for id, name in CAST.items()
    )
    things = cues.Seat(name="sofa", position=[0, 0]), cues.Mark(name="door", position=[2, 0])
    return Play("", cast, (Scene("", 1, cues.Story(), things, tuple(CAST), tuple(speeches)),))
