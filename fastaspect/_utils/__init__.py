"""Small tools that know nothing of reviews."""
