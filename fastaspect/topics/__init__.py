"""Aspects, themes and search. Each is a phrase, matched against clauses by their vectors."""
