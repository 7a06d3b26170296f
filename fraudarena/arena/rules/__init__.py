"""The referee: turns, the fraudster's proposals and the audit."""
