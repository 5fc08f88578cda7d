"""Where memory meets the code: whose notes, anchored to what, and whether they still hold."""
