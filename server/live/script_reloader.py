"""Keeps a live stage playing by its screenplay and notes as they are edited. Files are read off the tick."""

import asyncio
import logging
import os

from msgspec.structs import replace

from common.errors import UserError
from server.base.files import stamp_of
from server.live.live_stage import LiveStage
from server.live.tick.ticker import Ticker
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.director import performance_on
from server.screenplay.directing.rewriting import Rewrite, take_up
from server.screenplay.notes.file import notes_path
from server.screenplay.play import Play
from server.screenplay.production import Production, open_script, with_notes
from server.screenplay.retaking.history import direction_of
from voice.models import installed_models

LOOK_EVERY_S = 0.5

log = logging.getLogger(__name__)


class ScriptReloader:
    def __init__(self, stage: LiveStage, ticker: Ticker, production: Production) -> None:
        self._stage, self._ticker, self.production = stage, ticker, production
        self._busy = asyncio.Lock()
        self._script_stamp: object = None
        self._notes_stamp: object = None
        self._played = production.play
        self.error = ""  # why the script's file is not the one that is being played

    async def keep_up(self) -> None:
        """Until cancelled."""
        while True:
            try:
                await self.refresh()
            except Exception:
                log.exception("A fault in Offbook cost a reading of the script.")
            await asyncio.sleep(LOOK_EVERY_S)

    async def refresh(self, notes_changed: bool = False) -> None:
        """Once this returns, the stage plays by the files from the next line that it prepares."""
        async with self._busy:
            before = self.production
            script_stamp, notes_stamp = await asyncio.to_thread(self._stamps)
            is_edited = script_stamp != self._script_stamp
            if is_edited:
                await self._read_script()
            if is_edited or notes_changed or notes_stamp != self._notes_stamp:
                await self._read_notes(is_edited)
            self._script_stamp, self._notes_stamp = script_stamp, notes_stamp
            performance = performance_on(self._stage)
            production = self.production
            play = performance.play if performance else production.play
            if production is not before or play is not self._played:  # a restored save brings its own play
                rewrite = await asyncio.to_thread(_rewrite, play, before.play, production.play)
                may_cut = play is not self._played or production.screenplay.text != before.screenplay.text
                await self._ticker.ask(lambda _: self._play_by(production, rewrite, may_cut), cue_count=0)
                self._played = rewrite.new if rewrite else play

    def _stamps(self) -> tuple[object, object]:
        """Installing a voice changes what a take must note of the cast."""
        path = self.production.path
        return (stamp_of(path), self._stage.show, installed_models()), stamp_of(notes_path(path))

    async def _read_script(self) -> None:
        path = self.production.path
        try:
            fresh = await asyncio.to_thread(open_script, path, self._stage.show)
        except UserError as error:
            log.warning("The script is played as it was. %s", error)
            self.error = str(error).replace(f"{path.parent}{os.sep}", "") if path.parent.name else str(error)
            await self._ticker.ask(lambda _: self._tell("reload.failed", error=self.error), cue_count=0)
        else:
            self.error = ""
            if (fresh.play, fresh.screenplay) != (
                self.production.play,
                replace(self.production.screenplay, notes=()),
            ):
                self.production = fresh._replace(
                    screenplay=replace(fresh.screenplay, notes=self.production.screenplay.notes)
                )

    async def _read_notes(self, is_edited: bool) -> None:
        try:
            self.production = await asyncio.to_thread(with_notes, self.production)
        except UserError as error:
            log.warning("The notes are played as they were. %s", error)
            # The last good ones still have to find their lines in an edited script.
            if is_edited:
                texts = self.production.screenplay.notes
                direction = await asyncio.to_thread(direction_of, texts, self.production)
                self.production = self.production._replace(
                    adjustments=direction.adjustments, tastes=direction.tastes[1]
                )

    def _play_by(self, production: Production, rewrite: Rewrite | None, may_cut: bool) -> None:
        stage = self._stage
        performance = performance_on(self._stage)
        stage.production = production
        if stage.recorder:
            stage.recorder.screenplay = production.screenplay
        if performance and rewrite and performance.play is rewrite.old:
            take_up(DirectorContext(stage, performance), rewrite, may_cut)
            self._tell("script.reloaded")
        if performance and performance.play == production.play:
            performance.adjustments = production.adjustments
            DirectorContext(stage, performance).give_tastes(production.tastes)

    def _tell(self, event: str, **details: str) -> None:
        self._stage.events.append({"time": self._stage.time, "event": event, **details})


def _rewrite(played: Play, before: Play, now: Play) -> Rewrite | None:
    """None if there is nothing to change, or if a save has brought another screenplay altogether."""
    shares_a_line = not {it.words for it in played.speeches()}.isdisjoint(it.words for it in now.speeches())
    return Rewrite(played, now) if played != now and (played == before or shares_a_line) else None
