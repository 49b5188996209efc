"""The classic method: joint angles, PCA, and DTW over every window length."""
