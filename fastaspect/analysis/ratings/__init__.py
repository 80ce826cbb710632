"""Statistics on ratings: their bias, their errors, and stars that the text contradicts."""
