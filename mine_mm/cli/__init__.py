"""Argument parsing and printing. A command imports what it needs only when it runs."""
