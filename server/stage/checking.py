"""What must be true of the stage before a cue can be taken: that everything it names is there."""

from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from motion.world.neighbours import MAX_ACTORS
from motion.world.pieces import MAX_PIECES
from motion.world.props import IN_ONE_HAND_M, LARGE_SHAPES
from server import cues
from server.clips.registry import clip_with_id
from server.cues import Cue, cue_name
from server.library.catalogue import Library
from server.library.rules import standards_of
from server.stage.host import Director
from server.stage.set.layout import leaf_of

ACTOR = ("actor",)
THINGS = ("mark", "obstacle", "seat", "prop")
ANYTHING = ACTOR + THINGS

# The fields that may hold a name, and what it may be the name of.
NAMED = {"target": ANYTHING, "to": ANYTHING, "facing": ANYTHING, "position": THINGS, "prop": ("prop",)}
NAMED_BY_CUE: dict[type[Cue], dict[str, tuple[str, ...]]] = {
    cues.Feel: {},  # one can be angry with someone who is not there
    cues.Like: {},
    cues.Enter: NAMED | {"seat": ("seat",), "left_hand": ("prop",), "right_hand": ("prop",)},
    cues.Sit: {"on": ("seat",), "against": ("obstacle",)},
    cues.Lie: {"on": ("seat",)},
    cues.Lean: {"on": ("obstacle",)},
    cues.Ride: {"on": ("seat",)},
    cues.Operate: {"target": ("obstacle",)},
    cues.Drink: {"target": ("prop", "obstacle")},
    cues.Eat: {"target": ("prop", "obstacle")},
    cues.Put: {"on": ("mark", "obstacle", "seat"), "prop": ("prop",)},
    cues.Give: {"to": ACTOR, "prop": ("prop",)},
    cues.Open: {"thing": ("obstacle",)},
    cues.Close: {"thing": ("obstacle",)},
    cues.Pour: {"into": ("prop",), "prop": ("prop",)},
    cues.Strike: {"on": ("obstacle",)},
    cues.Touch: {"to": ACTOR},
    cues.Say: {"to": ACTOR},
    cues.Listen: {"to": ACTOR},
    cues.Remove: {"name": THINGS},
    cues.Nature: {"name": THINGS},
    cues.Event: {"position": ANYTHING},
}


class CueChecker:
    """The kind of each name on a stage. Checking a cue leaves it as the cue would."""

    def __init__(
        self, library: Library, kinds: dict[str, str], actors: int, director: Director | None = None
    ) -> None:
        self.library, self.kinds, self.actors = library, kinds, actors
        self.director = director

    def check(self, cue: Cue) -> None:
        if isinstance(cue, cues.Seek | cues.Loop):
            raise UserError(f'A stage that is acting cannot take "{cue_name(cue)}". Only a replay can.')
        who = actor_id(cue.actor) if isinstance(cue, cues.ActorCue) else ""
        if who and not isinstance(cue, cues.Enter):
            self.require(who, ACTOR, "actor")
        subject = actor_id(cue.name) if isinstance(cue, cues.SetCue) else who
        for field, kinds in NAMED_BY_CUE.get(type(cue), NAMED).items():
            if isinstance(name := getattr(cue, field, None), str):
                if actor_id(name) == subject and field != "name":
                    raise UserError(
                        f'"{subject}" cannot have itself as "{field}". Name something else.', field
                    )
                if isinstance(cue, cues.Sit | cues.Lie) and (field, actor_id(name)) == ("on", cues.FLOOR):
                    continue
                is_followed = field == "to" and getattr(cue, "follow", False)
                self.require(actor_id(name), ACTOR if is_followed else kinds, field)

        match cue:
            case cues.Sit(against=str()) if actor_id(cue.on) != cues.FLOOR:
                raise UserError(
                    '"against" is for sitting on the floor. Leave it out, or sit on "floor".', "against"
                )
            case cues.Gesture() | cues.Routine():
                self._require_in_library(cue_name(cue), cue.name, "name")
            case cues.PlayClip(name=str(name)):
                if not self.library.clip:
                    raise UserError(
                        f'There is no clip "{name}". Name it in a library, or give its "file".', "name"
                    )
                self._require_in_library("clip", name, "name")
            case cues.PlayClip(file=str(file)) if not clip_with_id(file):
                raise UserError(f'The clip "{file}" is not on this server.', "file")
            case cues.Go() | cues.Hold() | cues.Jump():
                if not self.director:
                    raise UserError(f'"{cue_name(cue)}" needs a screenplay. Start with: offbook serve SCRIPT')
                self.director.check(cue)
            case cues.Pursue():
                self._require_in_library("goal", cue.goal, "goal")
            case cues.Say(act=str(act)):
                self._require_in_library("event", act, "act")
            case cues.Event():
                self._check_event(cue)
            case cues.Standard() if actor_id(cue.name) not in (known := standards_of(self.library)):
                raise UserError(
                    f'There is no standard "{cue.name}". {suggest(actor_id(cue.name), sorted(known))}', "name"
                )
            case cues.Nature():
                if cue.kind:
                    self._require_in_library("kind", cue.kind, "kind")
            case cues.Enter():
                if cue.style:
                    self._require_in_library("style", cue.style, "style")
                self._add_actor(who)
            case cues.Exit(queue=False):
                del self.kinds[who]
                self.actors -= 1
            case cues.Remove():
                del self.kinds[actor_id(cue.name)]
            case cues.Prop(size=list(size)) if max(size) > IN_ONE_HAND_M and cue.shape not in LARGE_SHAPES:
                large = 'To make it larger, give its "shape" as "crate", "broom" or "pole".'
                raise UserError(f"A prop for one hand measures up to {IN_ONE_HAND_M:g} m. {large}", "size")
            case cues.SetCue():
                self._add_thing(actor_id(cue.name), cue_name(cue))

    def require(self, name: str, kinds: tuple[str, ...], *keys: str) -> None:
        if (found := self.kinds.get(name)) in kinds:
            return
        wanted = " or ".join(filter(None, (", ".join(kinds[:-1]), kinds[-1])))
        if found:
            raise UserError(
                f'"{name}" is {"an" if found[0] in "ao" else "a"} {found}. Name the {wanted} that you mean.',
                *keys,
            )
        if leaf_of(whole := name.removesuffix("_leaf")) in self.kinds:
            raise UserError(f'The leaf is only a part of "{whole}". Name "{whole}" itself.', *keys)
        known = sorted(other for other, kind in self.kinds.items() if kind in kinds)
        advice = [suggest(name, known)] if known else []
        if len(kinds) == 1:
            advice.append("Have one enter first." if kinds == ACTOR else "Add one first.")
        raise UserError(" ".join([f'There is no {wanted} "{name}" on stage.', *advice]), *keys)

    def _require_in_library(self, kind: str, name: str, field: str) -> None:
        if actor_id(name) not in (known := getattr(self.library, kind)):
            raise UserError(f'There is no {kind} "{name}". {suggest(actor_id(name), sorted(known))}', field)

    def _check_event(self, cue: cues.Event) -> None:
        for witness in cue.witnesses or ():
            self.require(actor_id(witness), ACTOR, "witnesses", witness)
        if cue.good is None and cue.praise is None and cue.likelihood not in (0.0, 1.0):
            try:
                self._require_in_library("event", cue.name, "name")
            except UserError as error:
                raise UserError(
                    f'{error} For one of your own, give "good" or "praise".', *error.keys
                ) from None

    def _add_actor(self, who: str) -> None:
        if who in self.kinds:
            leave = "Have them exit" if self.kinds[who] == "actor" else "Remove it"
            raise UserError(f'"{who}" is already on stage. {leave} first, or choose another name.', "actor")
        if self.actors >= MAX_ACTORS:
            raise UserError(f"The stage is full: it admits {MAX_ACTORS:,} actors.")
        self.kinds[who] = "actor"
        self.actors += 1

    def _add_thing(self, name: str, kind: str) -> None:
        if self.kinds.get(name, kind) != kind:
            raise UserError(
                f'"{name}" is the name of the {self.kinds[name]} that is on stage. Choose another.', "name"
            )
        if name not in self.kinds and len(self.kinds) - self.actors >= MAX_PIECES:
            raise UserError(f"The set is full: it admits {MAX_PIECES} marks, obstacles, seats and props.")
        self.kinds[name] = kind
