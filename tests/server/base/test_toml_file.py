import pytest

from common.errors import UserError
from server.base.toml_file import TomlFile

TEXT = """# [a]
[a] # = [
empty = {}
when = 1979-05-27 07:32:00
rows = [ # ]
  [1],
  ["b"]
]
[a.inner]
'x = ['.y = '''
[z]'''
"Loud Name" = "Some Word"
[[many]]
[[many]]
last = []"""


def blamed(folder, text, mistake):
    (path := folder / "a.toml").write_text(text, encoding="utf-8")
    return str(TomlFile(path).blame((), mistake))


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ((), 2),
        (("a", "empty"), 3),
        (("a", "when"), 4),
        (("a", "rows"), 5),
        (("a", "rows", 1, 0), 7),
        (("a", "inner", "x = [", "y"), 10),
        (("a", "loud_name"), 12),
        (("some_word",), 12),
        (("many", 1), 14),
        (("many", 1, "last"), 15),
        (("many", 1, "absent", 3), 14),
    ],
)
def test_the_keys_choose_the_line_and_the_words_do_not(tmp_path, keys, line):
    assert f", line {line}: " in blamed(tmp_path, TEXT, UserError('Step 2: "when" - at `$.many`', *keys))


@pytest.mark.parametrize(
    "text",
    [" " * 9_000_000 + "# c\n", "a = " + ("{" + "k." * 60 + "k = ") * 100 + "1" + "}" * 100 + "\n"],
    ids=["spaces", "depth"],
)
def test_an_awkward_file_still_gives_its_line(tmp_path, text):
    assert ", line 2: " in blamed(tmp_path, f"{text}b = 'word'", UserError("No.", "word"))
