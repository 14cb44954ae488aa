"""Record evidence, claims and risk-of-bias judgements, each with the proof of its quote."""
