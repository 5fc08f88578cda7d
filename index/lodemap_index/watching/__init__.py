"""Learn which paths changed."""
