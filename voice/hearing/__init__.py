"""Finding the phonemes, words and accents in the user's own audio."""
