"""The synthesisers. Each turns words into plain sound with timed phonemes."""
