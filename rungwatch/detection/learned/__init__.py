"""The default method: DTW templates in a learned embedding."""
