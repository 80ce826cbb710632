"""Rebuilds the bundled hotel model, from the TripAdvisor training set.

FASTASPECT_DATA=/path/to/data python -m training.hotels
"""

from pathlib import Path

import fastaspect as fa
from training.rated import hotels

MODEL = Path(fa.__file__).parent / "data" / "models" / "hotels.npz"

if __name__ == "__main__":
    fa.ClauseRater("hotels").fit(hotels("train")).save(MODEL)
    print(f"{MODEL.name}: {MODEL.stat().st_size / 1e6:.2f} MB")
