import json
import re
import tomllib

from tests.clients.unity.playing import PACKAGE


def test_every_file_and_folder_has_a_meta_with_its_own_guid():
    paths = set(PACKAGE.rglob("*"))
    metas = {path for path in paths if path.suffix == ".meta"}
    assert metas == {path.with_name(path.name + ".meta") for path in paths - metas}, (
        "Run tools/unity_metas.py"
    )
    guids = {re.search("^guid: ([0-9a-f]{32})$", meta.read_text("utf-8"), re.M)[1] for meta in metas}
    assert len(guids) == len(metas)


def test_the_component_keeps_the_guid_that_users_scenes_hold():
    assert "guid: 95897469f99949e086504ca43b5e2a39" in (
        PACKAGE / "Runtime" / "OffbookActor.cs.meta"
    ).read_text("utf-8")


def test_the_package_has_the_servers_version():
    project = tomllib.loads((PACKAGE.parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
    assert json.loads((PACKAGE / "package.json").read_bytes())["version"] == project["version"]
