"""What every model does, how models are fitted, and what they return."""
