"""Rebuilds the general model's weights. See __main__.py."""
