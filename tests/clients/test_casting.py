"""Who in a crowd wears an avatar, by the page's own code."""

from tests.clients.stagings import run_script


def test_the_largest_wear_avatars_and_keep_them_until_clearly_outdone(tmp_path):
    steps = [
        ([300, 200, 195, 20], [0, 1]),
        ([300, 190, 210, 20], [0, 1]),  # two who sway at one distance do not swap
        ([300, 160, 210, 20], [0, 2]),
        ([105, 105, 60, 20], [0]),  # nor does one who sways about the least size
        ([80, 105, 60, 20], []),
        ([5, 0], [0, 1]),  # a small cast always does
    ]
    asked = {"most": 2, "pictures": [heights for heights, _ in steps]}
    assert run_script("casting", asked, tmp_path) == [wearing for _, wearing in steps]
