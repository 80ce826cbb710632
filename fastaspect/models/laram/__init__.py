"""What LARAM needs to read words: their vocabulary, the inference on reviews, and EM."""
