class AvatarError(ValueError):
    """A file cannot be worn. The message says why, and how to mend it."""
