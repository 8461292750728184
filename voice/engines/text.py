"""Written words made safe to read aloud, and the language that they need."""

import re
import unicodedata
from collections import Counter

from common.tables import read_table
from voice.orders import VoiceError
from voice.sounds import DATA

SCRIPTS = read_table(DATA / "scripts.toml", dict[str, list[str]])

_COMMANDS = re.compile(r"[<>\[\]]")  # engines take these to open SSML, raw phonemes or commands
_EMOJI_STYLES = re.compile("[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")  # these cut short the emoji's name
_MONEY = re.compile(r"([$£€])(\d+(?:,\d{3})*)(?:\.(\d\d))?(?![\w]|[.,]\d)")
_UNITS = {"$": ("dollar", "cents"), "£": ("pound", "pence"), "€": ("euro", "cents")}
_YEAR = re.compile(r"(?<![\w.,$£€-])(1[1-9])(\d\d)(?![\w%]|[.,]\d)")


def same_language(one: str, other: str) -> bool:
    """True for "en-GB" and "en_US"."""
    first, second = (re.split("[-_+]", code.lower())[0] for code in (one, other))
    return first == second or {first, second} == {"zh", "cmn"}


def language_for(text: str, wanted: str) -> str:
    """`wanted`, unless the text has a script that it cannot read. Those languages all read Latin too."""
    letters = Counter(unicodedata.name(c, "").partition(" ")[0] for c in text if c.isalpha())
    if letters["GREEK"] <= 2 and letters["LATIN"]:  # a symbol, as in "2πr"
        del letters["GREEK"]
    if letters["CJK"] and (letters["HIRAGANA"] or letters["KATAKANA"] or same_language(wanted, "ja")):
        raise VoiceError("eSpeak cannot read kanji. Write the line in kana, or name a Japanese system voice.")
    for script, _ in letters.most_common():
        if readers := SCRIPTS.get(script):
            return wanted if any(same_language(wanted, code) for code in readers) else readers[0]
    return wanted


def readable(word: str, language: str) -> str:
    """What an engine is given for one written word."""
    word = unicodedata.normalize("NFC", word.replace("’", "'"))
    word = "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Co", "Zl", "Zp") else c for c in word)
    word = _COMMANDS.sub(" ", _EMOJI_STYLES.sub("", word))
    if same_language(language, "en"):
        word = _MONEY.sub(_money, _YEAR.sub(_year, word))
    return word.strip()


def _money(match: re.Match[str]) -> str:
    sign, whole, part = match.groups()
    unit, small_unit = _UNITS[sign]
    change = f" {int(part)} {small_unit}" if part and int(part) else ""
    return f"{whole} {unit}{'' if whole == '1' else 's'}{change}"


def _year(match: re.Match[str]) -> str:
    century, year = match.groups()
    return f"{century} " + ("hundred" if year == "00" else f"oh {year[1]}" if year[0] == "0" else year)
