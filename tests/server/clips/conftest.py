from tests.server.exports.conftest import node, python, take

__all__ = ["node", "python", "take"]
