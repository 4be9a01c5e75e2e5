"""One reader for each label format, and what they share."""
