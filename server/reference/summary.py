"""The cue reference in brief, for a language model."""

from affect.emotions import EMOTIONS
from common.suggest import suggest
from server.cues import CUES
from server.cues.fields import Field, listed_fields
from server.reference.page import cue_section, cues_by_subject
from server.reference.schema import meaning_of

OPENING = """\
A cue is {"cue": NAME, FIELD: VALUE, ...}. Fields with ? are optional. Any cue may have `at` (stage \
seconds), and an actor's may have `queue`. A place is [x, z], [x, y, z], or the name of an actor or a thing. \
In a line, *stars* stress a word, and [sad], [pause 1] or a gesture such as [shrug] directs what follows."""


def explain_cues(names: list[str]) -> str:
    """Those cues in full, or with none named, a line for each."""
    if names:
        return "\n\n".join(
            cue_section(name) if name in CUES else f'There is no cue "{name}". {suggest(name, CUES)}'
            for name in names
        )
    lines = [OPENING]
    for subject, cues in cues_by_subject().items():
        lines.append(f"{subject}:")
        for name in cues:
            fields = ", ".join(map(_in_brief, listed_fields(CUES[name])))
            lines.append(f"- {name}({fields}): {meaning_of(CUES[name]).partition('. ')[0].removesuffix('.')}")
    return "\n".join([*lines, f"Emotions: {', '.join(EMOTIONS)}"])


def _in_brief(field: Field) -> str:
    choices = "" if not field.words or set(EMOTIONS) <= set(field.words) else f"={'|'.join(field.words)}"
    return f"{field.name}{'' if field.required else '?'}{choices}"
