"""Parameters, the stage table, content keys and stamps: what Snakemake and DVC share."""
