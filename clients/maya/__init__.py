"""Offbook's module for Maya. `offbook plugins` packs it, with the core inside."""
