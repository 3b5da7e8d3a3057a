"""Writes ONNX graphs, and runs them on ONNX Runtime. Neither needs torch."""
