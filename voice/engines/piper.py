"""Piper, the natural voice: a neural network that reads eSpeak's phonemes."""

import json
import threading
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
from cachetools import LRUCache, cached
from piper import PiperConfig, PiperVoice
from piper.config import PhonemeType
from piper.phonemize_espeak import ESPEAK_DATA_DIR

from voice.engines.espeak_data import HERE, within
from voice.engines.reading import PRIMARY, SECONDARY, DraftPhoneme, Reading, marked_sound, with_words
from voice.models import model_files
from voice.orders import VoiceError
from voice.speech import Samples

MODELS_KEPT = 6
FRAGMENT_WORDS = 4  # the models garble a line this short unless it has a stop
NOISE_SHAPE = (1, 192, 16384)  # the most channels that any model has, by three minutes of frames

_PAUSES = frozenset(".,;:!?")
_COMPOUNDS = {"aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ", "əʊ", "tʃ", "dʒ"}


def language_of(name: str) -> str:
    return _config(name).espeak_voice


def read(words: tuple[str, ...], name: str, pace: float) -> Reading:
    voice = _load(name)
    config = voice.config
    symbols = _symbols(voice, " ".join(words))
    if len(words) <= FRAGMENT_WORDS and not _PAUSES.intersection(symbols[-2:]):
        symbols.append(".")
    ids = voice.phonemes_to_ids(symbols)
    scales = config.noise_scale, config.length_scale / pace, config.noise_w_scale
    inputs = {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array(scales, np.float32),
        "noise": _noise(),
    }
    if config.num_speakers > 1:
        inputs["sid"] = np.zeros(1, np.int64)
    audio, *_, frames = voice.session.run(None, inputs)
    ends_s = np.cumsum(frames) * config.hop_length / config.sample_rate
    # The ids are a start mark, then a pad and a symbol by turns. A symbol sounds from the pad before it.
    sounds = _sounds(symbols, ends_s[::2].tolist())
    alone = ["".join(_symbols(voice, word)) for word in words]
    return Reading(audio.ravel(), config.sample_rate, with_words(sounds, alone))


def _symbols(voice: PiperVoice, text: str) -> list[str]:
    with within(ESPEAK_DATA_DIR):
        symbols = [symbol for sentence in voice.phonemize(text) for symbol in (" ", *sentence)]
    return [symbol for symbol in symbols[1:] if symbol in voice.config.phoneme_id_map]


def _sounds(symbols: list[str], edges_s: list[float]) -> list[DraftPhoneme]:
    """Stress marks and spaces own real time, which belongs to the next phoneme. Punctuation is silence."""
    sounds: list[DraftPhoneme] = []
    waiting, from_s = "", edges_s[0]  # the marks since the last phoneme, and when they began
    for before, symbol, end_s in zip(["", *symbols], symbols, edges_s[1:], strict=False):
        if symbol in _PAUSES or (symbol == " " and before in _PAUSES):
            waiting = " "
            from_s = end_s
        elif symbol in (" ", PRIMARY, SECONDARY):
            waiting += symbol
        else:
            sound = marked_sound(waiting + symbol, from_s, end_s)
            is_diacritic = unicodedata.category(symbol[0]) not in ("Ll", "Lo", "Lu")
            if sounds and not waiting and (is_diacritic or sounds[-1].symbol + symbol in _COMPOUNDS):
                sounds[-1].symbol += sound.symbol
                sounds[-1].end_s = end_s
            elif sound.symbol:
                sounds.append(sound)
            waiting = ""
            from_s = end_s
    return sounds


def _config(name: str) -> PiperConfig:
    try:
        config = PiperConfig.from_dict(json.loads(model_files(name)[1].read_bytes()))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(name, error) from None
    if config.phoneme_type != PhonemeType.ESPEAK:
        raise VoiceError(f"The Piper model {name} does not read eSpeak's phonemes. Choose one that does.")
    return config


@cached(LRUCache(MODELS_KEPT), condition=threading.Condition())
def _load(name: str) -> PiperVoice:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores are the stage's
    try:
        model = onnx.load(model_files(name)[0], load_external_data=False)
        _open_up(model.graph)
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    except Exception as error:  # neither library has a base class for its errors
        raise _damaged(name, error) from None
    return PiperVoice(session=session, config=_config(name), espeak_data_dir=Path(HERE))


def _open_up(graph: onnx.GraphProto) -> None:
    """Give out each symbol's length in frames, and take noise as an input, so that a line always repeats."""
    (lengths,) = (node.output[0] for node in graph.node if node.op_type == "Ceil")
    del graph.output[1:]
    graph.output.append(onnx.ValueInfoProto(name=lengths))
    graph.input.append(onnx.helper.make_tensor_value_info("noise", onnx.TensorProto.FLOAT, NOISE_SHAPE))
    graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(3, np.int64), "noise_start"))
    for node in [node for node in graph.node if node.op_type == "RandomNormalLike"]:
        shape = f"{node.output[0]}_shape"
        graph.node.append(onnx.helper.make_node("Shape", node.input, [shape]))
        node.CopyFrom(onnx.helper.make_node("Slice", ["noise", "noise_start", shape], node.output))


@cache
def _noise() -> Samples:
    return np.random.default_rng(0).standard_normal(NOISE_SHAPE, np.float32)


def _damaged(name: str, error: Exception) -> VoiceError:
    return VoiceError(
        f"{model_files(name)[0]} is not a Piper model that can be loaded ({str(error)[:200]}). "
        f"Delete it, and run `offbook voices install {name}`."
    )
