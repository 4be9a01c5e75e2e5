"""From footage to a folder of varied frames with a model's first labels."""
