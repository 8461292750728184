"""The reference and the schema are whole and fresh, and jsonschema agrees with the server's own parser."""

import json

import pytest
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from common.errors import UserError
from server.cues import CUES
from server.cues.fields import fields_of
from server.cues.parsing import decode_cues
from server.reference.schema import cue_schema, meaning_of, schema_text
from tools.generate import generated

DEFINITIONS = cue_schema()["$defs"]
VALUES = [
    *(None, True, False, -1001, -1, 0, 0.1, 0.4, 1, 1.5, 7, 8000, 10**9),
    *("", "kofi", "joy", "sad", "left", "noise", "cup", "table", "script", "x" * 65, "x" * 5001),
    *([], [1], [0.2, 0.2], [1, 2, 3], [1, 2, 3, 4], [0, 1001], ["a", "b"], [{"start": 0}]),
    *({}, {"openness": 0.5}, {"openness": 2}, {"charm": 1}, {"head": [0, 0, 0, 1]}, {"head": [0, 1]}),
]
# The refusals that come of a field's own type. The others are rules between fields, and look-ups.
MISSHAPEN = ("must be", "has no field", "no emotion", "no layer")


def refusal(cue):
    try:
        decode_cues(json.dumps(cue))
    except UserError as error:
        return str(error)
    return ""


def fits(name, cue):
    return Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": DEFINITIONS}).is_valid(cue)


def least(name):
    """The cue with a fitting value in each field that it requires."""
    rules = DEFINITIONS[name]["properties"]
    return {
        field: next(
            value
            for value in [name, *rules[field].get("enum", ()), *VALUES][field != "cue" :]
            if Draft202012Validator(rules[field] | {"$defs": DEFINITIONS}).is_valid(value)
        )
        for field in DEFINITIONS[name]["required"]
    }


def test_generated_files_are_fresh():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run: uv run python -m tools.generate"


def test_every_cue_and_field_is_described():
    assert not [name for name, kind in CUES.items() if not meaning_of(kind)]
    fields = {f"{name}.{f.name}": f for name, kind in CUES.items() for f in fields_of(kind).values()}
    assert not [name for name, field in fields.items() if not field.meaning]


def test_the_schema_takes_a_cue_or_a_list_and_names_the_field_at_fault():
    schema = json.loads(schema_text())
    assert schema == json.loads(json.dumps(cue_schema()))
    validator = Draft202012Validator(schema)
    cues = [least(name) for name in CUES]
    assert validator.is_valid(cues) and validator.is_valid(cues[0])
    for wrong in (3, {}, {"cue": "fly"}, [cues[0], {"cue": "stop"}], [[]]):
        assert not validator.is_valid(wrong) and refusal(wrong)
    error = best_match(validator.iter_errors({"cue": "feel", "actor": "a", "emotion": "joy", "intensity": 2}))
    assert error.json_path == "$.intensity"


@pytest.mark.slow
def test_the_schema_is_one():
    Draft202012Validator.check_schema(cue_schema())


@pytest.mark.slow
@pytest.mark.parametrize("name", CUES)
def test_the_schema_and_the_parser_agree_on_every_field(name):
    base = least(name)
    for field in set(base) - {"cue"}:
        without = {key: value for key, value in base.items() if key != field}
        assert not fits(name, without) and refusal(without)
    # jsonschema does not decode base64.
    for field in {*DEFINITIONS[name]["properties"], "colour"} - {"cue", "audio"}:
        for value in VALUES:
            cue = base | {field: value}
            error = refusal(cue)
            if fits(name, cue):
                assert not any(words in error for words in MISSHAPEN), cue
            else:
                assert error, cue
