"""Recurring complaints and praise, found unaided and named in the reviewers' words."""
