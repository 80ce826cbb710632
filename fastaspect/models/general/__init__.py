"""The general model, which needs no fitting. docs/general-model.md has its equations."""
