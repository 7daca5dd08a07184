"""The report and the metrics, built from what the other stages wrote."""
