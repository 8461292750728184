"""A file's nodes, as far as finding a humanoid among them needs, whatever the format."""

from typing import NamedTuple

from motion.rig.glb import Glb


class NodeTree(NamedTuple):
    names: list[str]
    parents: dict[int, int]  # with parents first. A root's is -1.
    joints: frozenset[int] = frozenset()  # those that a skin follows, which win over others of their name

    def ancestors(self, node: int) -> list[int]:
        """From its parent up."""
        found = []
        while (node := self.parents[node]) >= 0:
            found.append(node)
        return found

    def branch(self, top: int) -> list[int]:
        """A node and all that hangs from it, with parents first."""
        found = {top: None}
        for node, parent in self.parents.items():
            if parent in found:
                found[node] = None
        return list(found)


def tree_of(glb: Glb) -> NodeTree:
    joints = frozenset(joint for skin in glb.json.get("skins", ()) for joint in skin["joints"])
    return NodeTree([str(node.get("name", "")) for node in glb.nodes], glb.parents, joints)
