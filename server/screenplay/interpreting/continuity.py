"""The moves that a writer takes for granted: coming back on, fetching a prop, and freeing a hand."""

from collections.abc import Iterator

from msgspec.structs import replace

from server.screenplay.interpreting.scene_state import HANDS, SceneState
from server.screenplay.play import DOOR, Beat, Move, Speech


class Continuity:
    """After it, whoever acts or is touched is on stage, and holds what they use."""

    def __init__(self, state: SceneState) -> None:
        self.state = state
        self.on_stage = set(state.present)
        self.holders = {prop: who for who, props in state.found_holding.items() for prop in props}

    def mend(self, beat: Beat) -> Iterator[Beat]:
        if isinstance(beat, Speech):
            if beat.presence == "on_stage":
                yield from self._bring_on(beat.speaker, beat.line)
            moves = (replace(each, word=move.word) for move in beat.moves for each in self._mend(move))
            yield replace(beat, moves=tuple(moves))
        else:
            yield from self._mend(beat)

    def _mend(self, move: Move) -> Iterator[Move]:
        who, target, line = move.who, move.target, move.line
        if move.verb == "enter":
            yield from (move for _ in self._bring_on(who, line))
            return
        if move.verb == "exit":
            if who in self.on_stage:
                yield move
            self.on_stage.discard(who)
            self.holders = {prop: holder for prop, holder in self.holders.items() if holder != who}
            return
        if who:
            yield from self._bring_on(who, line)
        if move.verb in ("give", "touch", "event") and target in self.state.people.by_id:
            yield from self._bring_on(target, line)
        elif move.verb not in ("feel", "mask") and target in self.state.people.by_id.keys() - self.on_stage:
            move = replace(move, target=DOOR)
        if move.prop:
            yield from self._obtain(who, move.prop, line)
        if move.verb == "give":
            yield from self._fill_hand(target, move.prop, line)
        elif move.verb == "put":
            del self.holders[move.prop]
        if move.verb != "take":
            yield move

    def _bring_on(self, who: str, line: int) -> Iterator[Move]:
        if who not in self.on_stage:
            self.on_stage.add(who)
            yield Move(line, who, "enter")

    def _obtain(self, who: str, prop: str, line: int) -> Iterator[Move]:
        holder = self.holders.get(prop)
        if holder != who:
            yield from self._bring_on(holder or who, line)
            yield from self._fill_hand(who, prop, line)
            yield Move(line, holder, "give", who, prop) if holder else Move(line, who, "take", prop=prop)

    def _fill_hand(self, who: str, prop: str, line: int) -> Iterator[Move]:
        self.holders.pop(prop, None)
        held = [other for other, holder in self.holders.items() if holder == who]
        if len(held) == HANDS:
            del self.holders[held[0]]
            yield Move(line, who, "put", self.state.surface(), held[0])
        self.holders[prop] = who
