"""Using a model: DTW kernels, the streaming detector, events and scoring."""
