"""The notes that apply to one root: its project's, its branch's and its team's.

Start with `service.py`.
"""
