"""The general model's training: labels, then a teacher, then the two networks that ship."""
