"""The runner, its loops, and the process and folder that it runs in."""
