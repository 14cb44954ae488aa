"""The audit record of a systematic review, in which every quote is checked against its paper."""
