"""The command that prints the cues' JSON Schema."""


def schema() -> None:
    """Print the JSON Schema of the cues, for an editor or a validator."""
    from server.reference.schema import schema_text

    print(schema_text(), end="")
