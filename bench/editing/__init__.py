"""Whether edits keep bytes, renames compile, and broken uses are reported."""
