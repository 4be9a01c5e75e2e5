"""Live cameras to alarms. With exported models it imports no torch."""
