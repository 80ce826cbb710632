"""`python -m fastaspect`."""

import sys

from fastaspect.cli import main

if __name__ == "__main__":
    sys.exit(main())
