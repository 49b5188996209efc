"""Labels in files: what annotation tools and spreadsheets say, checked against the recordings."""

from rungwatch.capture.labels.checking import load_labelled
from rungwatch.capture.labels.names import class_name
from rungwatch.capture.labels.reading import read_labels
from rungwatch.capture.labels.table import write_labels

__all__ = ["class_name", "load_labelled", "read_labels", "write_labels"]
