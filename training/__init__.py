"""What rebuilds the bundled weights. docs/training.md describes the stages."""
