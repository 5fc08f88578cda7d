"""Whether the selected tests catch seeded mutations, and how many are selected."""
