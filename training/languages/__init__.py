"""The dictionaries of further languages, and the table that tells languages apart."""
