from server.screenplay.reading.source import script_text
from tests.scripts import moves, play_of, said, samples, unclear

SCRIPT = """<?xml version="1.0" encoding="UTF-8"?>
<FinalDraft><Content>
<Paragraph Type="Scene Heading"><SceneProperties><Summary><Paragraph><Text>No.</Text></Paragraph></Summary>
</SceneProperties><Text>Int. Café - Night</Text></Paragraph>
<Paragraph Type="Action"><Text>Élise enters. She juggles.</Text></Paragraph>
<Paragraph Type="Character"><Text>Élise (cont'd)</Text></Paragraph>
<Paragraph Type="Parenthetical"><Text>(slowly)</Text></Paragraph>
<Paragraph Type="Dialogue"><ScriptNote><Paragraph><Text>angry</Text></Paragraph></ScriptNote>
<Text>Fish </Text><Text Style="Bold+Italic">and</Text><Text Style="Strikeout"> peas</Text>
<Text> *chips* &amp; [[teasing]]tea.</Text></Paragraph>
<Paragraph><DualDialogue>
<Paragraph Type="Character"><Text>TOM</Text></Paragraph>
<Paragraph Type="Dialogue"><Text>Yes.</Text></Paragraph>
<Paragraph Type="Character"><Text>ÉLISE</Text></Paragraph>
<Paragraph Type="Dialogue"><Text>No.</Text></Paragraph>
</DualDialogue></Paragraph>
<Paragraph Type="Transition"><Text>CUT TO:</Text></Paragraph>
<Paragraph Type="Dialogue"><Text>Whose?</Text></Paragraph>
</Content><TitlePage><Content><Paragraph><Text> </Text></Paragraph><Paragraph><Text>Supper</Text></Paragraph>
<Paragraph><Text>by me</Text></Paragraph></Content></TitlePage></FinalDraft>"""


def test_runs_styles_notes_dual_dialogue_and_lines():
    play = play_of(SCRIPT)
    first, second, third = play.speeches()
    assert (play.title, play.scenes[0].heading) == ("Supper", "Int. Café - Night")
    assert (first.line, first.speaker, first.text) == (6, "elise", r"Fish *and* \*chips\* & tea.")
    assert (first.notes, first.act, first.pace) == (("angry",), "tease", 0.8)
    assert [(each.speaker, each.dual) for each in (second, third)] == [("tom", False), ("elise", True)]
    assert unclear(play) == [(5, "She juggles"), (18, "Whose?")]


def test_each_sample_is_the_same_play_as_its_fountain_twin():
    paths = samples("*.fdx")
    assert len(paths) > 8
    for path in paths:
        one, twin = (play_of(script_text(each)) for each in (path, path.with_suffix(".fountain")))
        assert (said(one), moves(one), one.characters) == (said(twin), moves(twin), twin.characters), path
        assert [each.dual for each in one.speeches()] == [each.dual for each in twin.speeches()], path
