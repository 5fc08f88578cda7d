"""Notes, tasks and what is learnt from their use. It knows nothing of the code index."""
