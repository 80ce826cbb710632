"""Review files in, tables out."""

from fastaspect.io.reviews import read_reviews

__all__ = ["read_reviews"]
