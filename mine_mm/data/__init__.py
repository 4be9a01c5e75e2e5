"""Users' files to records. Nothing here imports torch or writes to a data folder."""
