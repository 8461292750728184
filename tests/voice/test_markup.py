import random

import pytest

from voice.markup import MOST_WORDS, plain, read_words, sentences, whole_sentences


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("I *never* said **that**.", "I never said that."),
        ("[sad] Oh [whatever this is], no. [shrug]", "Oh, no."),
        ("See [the docs](https://example.com/a) a\0b", "See the docs ab"),
        ("well[pause]no", "well no"),
        ("un*believ*able", "unbelievable"),
        ("2 * 3 * 4 and 2*3*4", "2 * 3 * 4 and 2*3*4"),
        (r"\[sic\] and \*stars\*", "[sic] and *stars*"),
        ("an [unclosed tag and *star", "an [unclosed tag and *star"),
        ("*so [sad] very* sorry", "so very sorry"),
        ("[a *starred* tag] Hello", "Hello"),
        ("<b>bold</b> &amp;  wide\r\nlines", "<b>bold</b> &amp; wide lines"),
        ("Wait — what ?", "Wait — what ?"),
        ("你好，世界。再见！", "你好，世界。再见！"),
    ],
)
def test_the_plain_words_have_no_markup(typed, text):
    assert plain(read_words(typed)) == text


def test_emphasis_and_directions_belong_to_their_words():
    words = read_words("It is *so very* [Sad] [pause 1] late. [shrug]")
    assert [word.text for word in words if word.emphasis] == ["so", "very"]
    assert [(word.text, word.tags) for word in words if word.tags] == [
        ("late.", ("sad", "pause 1")),
        ("", ("shrug",)),
    ]


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ('Dr. J. Lee paid $3.50. "Why?" I asked. 😀', ["Dr. J. Lee paid $3.50.", '"Why?"', "I asked. 😀"]),
        ("... So do I. Go.", ["... So do I.", "Go."]),
        ("你好。再见。", ["你好。", "再见。"]),
        (
            "When the last of the guests had gone, we sat on the stairs and said nothing.",
            ["When the last of the guests had gone,", "we sat on the stairs and said nothing."],
        ),
    ],
)
def test_sentences(typed, parts):
    assert [plain(sentence) for sentence in sentences(read_words(typed))] == parts


def test_a_sentence_with_no_end_is_still_cut():
    assert {len(part) for part in sentences(read_words("and " * 3 * MOST_WORDS))} == {MOST_WORDS}


def test_text_in_chunks_reads_as_it_does_whole():
    text = "Well, Mr. Lee. [sad. really] It cost 3.50 in all. *No. Never!* 你好。Really? [shrug]"
    dice = random.Random(1)
    for _ in range(200):
        words, unread, rest = [], "", text
        while rest:
            size = dice.randint(1, 9)
            unread, rest = unread + rest[:size], rest[size:]
            ready = whole_sentences(unread)
            words, unread = words + read_words(unread[:ready]), unread[ready:]
        words += read_words(unread)
        assert [(w.text, w.emphasis, w.tags) for w in words] == [
            (w.text, w.emphasis, w.tags) for w in read_words(text)
        ]
