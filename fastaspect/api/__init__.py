"""The everyday names, which join the reading of files, the analysis and the report."""
