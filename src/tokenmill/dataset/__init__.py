"""Token shards, and the windows and batches that a model trains on."""
