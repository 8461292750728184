"""ARPAbet, the ASCII names that American dictionaries and many speech services give to phonemes."""

_PAIRS = """
    AA ɑ  AE æ  AH ʌ  AH0 ə  AO ɔ  AW aʊ  AX ə  AXR ɚ  AY aɪ  EH ɛ  ER ɝ  EY eɪ  IH ɪ  IX ɪ  IY i  OW oʊ
    OY ɔɪ  UH ʊ  UW u  UX u  B b  CH tʃ  D d  DH ð  DX ɾ  EL l  EM m  EN n  F f  G ɡ  HH h  JH dʒ  K k  L l
    M m  N n  NG ŋ  NX n  P p  Q ʔ  R ɹ  S s  SH ʃ  T t  TH θ  V v  W w  WH ʍ  Y j  Z z  ZH ʒ
""".split()  # noqa: SIM905
IPA = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))


def from_arpabet(name: str) -> str | None:
    """The IPA for a name such as "AH0" or "ch", if it is one."""
    return IPA.get(name.upper()) or IPA.get(name.upper().rstrip("012"))
