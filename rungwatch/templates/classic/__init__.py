"""Learning the classic method: principal components, and a template and a threshold for each class."""
