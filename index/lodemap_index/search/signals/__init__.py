"""What speaks for a chunk as the answer to a report. `ranking.py` weighs these against each other.

A signal is an array with a value for each chunk, mostly from 0 to 1.
"""
