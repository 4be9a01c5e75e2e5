"""What is installed and what is wrong with it. It needs only Python's own library: all else may be broken."""
