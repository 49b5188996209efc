"""Training the default method."""
