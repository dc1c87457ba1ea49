"""Whether a panel is worth it: comparison of methods, calibration, and how firm a verdict is."""
