"""From an address with `* ? [] {}` in it to the plain ones that it means."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice, product

from common.errors import UserError
from server.cues import CUES
from server.live.osc.space import ROOT, STAGE, faders_of, subjects_of
from server.stage.frame import Cast

MAX_SPELLINGS, MAX_WILDCARDS, MAX_MATCHES = 64, 8, 2000

_PATTERN, _WILDCARD, _BRACES = re.compile(r"[*?[\]{}]"), re.compile(r"[*?[]"), re.compile(r"\{([^{}/]*)\}")


def expand(address: str, cast: Cast) -> list[str]:
    """Wildcards match what is on stage. Braces alone spell names out, even of those yet to enter."""
    if not _PATTERN.search(address):
        return [address]
    spellings = _spellings(address)
    if sum(bool(_WILDCARD.search(spelling)) for spelling in spellings) > MAX_WILDCARDS:
        raise UserError(f"Braces can give at most {MAX_WILDCARDS} addresses that have wildcards.")
    found = list(islice((match for s in spellings for match in _matches(s, cast)), MAX_MATCHES + 1))
    if len(found) > MAX_MATCHES:
        raise UserError(f"A pattern can match at most {MAX_MATCHES:,} addresses. Make it narrower.")
    if not found:
        raise UserError("This pattern matches nothing on stage. A wildcard does not cross a slash.")
    return list(dict.fromkeys(found))


def _spellings(address: str) -> list[str]:
    pieces = _BRACES.split(address)
    if any(brace in piece for piece in pieces[::2] for brace in "{}"):
        raise UserError(
            "Braces hold names with commas between, as in {ada,theo}, and no slash or other braces."
        )
    choices = [piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces)]
    spellings = list(map("".join, islice(product(*choices), MAX_SPELLINGS + 1)))
    if len(spellings) > MAX_SPELLINGS:
        raise UserError(f"Braces can give at most {MAX_SPELLINGS} addresses.")
    return spellings


def _matches(address: str, cast: Cast) -> Iterator[str]:
    if not _WILDCARD.search(address):
        yield address
        return
    match address.strip("/").split("/"):
        case [root, subject, cue, *word] if len(word) <= 1 and fnmatchcase(ROOT, root):
            actors = [member.id for member in cast.members]
            # A wildcard for the cue finds only those that suit the subject and the word.
            strict = bool(_WILDCARD.search(cue))
            names = {*actors, *(thing.id for thing in cast.whole_things), STAGE}
            named = set(_among(subject, names, strict=True))
            for kind in _among(cue, CUES, strict=True):
                takers = [who for who in subjects_of(kind, cast) if who in named]
                endings = _among(word[0], faders_of(kind, actors), strict) if word else [""]
                for who, ending in product(takers, endings):
                    if (kind, ending) != ("like", who):
                        yield f"/{ROOT}/{who}/{kind}/{ending}".rstrip("/")


def _among(part: str, names: Iterable[str], strict: bool) -> list[str]:
    """Unless it is `strict`, a plain word is left for the cue to judge."""
    if not (strict or _WILDCARD.search(part)):
        return [part]
    return [name for name in names if fnmatchcase(name, part.lower())]
