"""The train/validation split, which leaves no validation passage in training."""
