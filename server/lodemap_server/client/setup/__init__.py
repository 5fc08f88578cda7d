"""The programs that host coding agents, and lodemap's entries in their settings."""
