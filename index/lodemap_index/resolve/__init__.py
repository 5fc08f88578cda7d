"""What a name means. One resolver serves every language, and sees only a snapshot."""
