"""The small, fast network that is distilled from a teacher, and its ONNX graphs."""
