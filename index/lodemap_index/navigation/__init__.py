"""The questions that editors and agents ask, answered from one query."""
