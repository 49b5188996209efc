"""Learning a model: embeddings, templates and thresholds."""
