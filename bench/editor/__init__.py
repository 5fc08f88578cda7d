"""What an editor gets while code is being typed."""
