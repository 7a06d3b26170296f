"""The report that `casework eval --account` prints."""
