"""Turn reviews into ratings per aspect."""
