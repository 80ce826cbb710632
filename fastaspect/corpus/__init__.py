"""Reviews with their ratings and entities, and the scales of those ratings."""
