"""Each file format, parsed into chunks of cells. Nothing here decides what a column is for."""
