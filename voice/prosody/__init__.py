"""Intonation: plain sound in, acted sound out. `pauses` is cheap to import."""
