"""What a recording is: joints, layouts, labels, cleaning and features."""
