"""LARAM's kernel."""
