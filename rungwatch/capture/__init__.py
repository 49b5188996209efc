"""Where recordings come from: files, video, sensors and the ladder simulator."""
