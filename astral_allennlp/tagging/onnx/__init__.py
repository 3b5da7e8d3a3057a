"""The `Backend` that runs a distilled model on ONNX Runtime and NumPy, with no torch."""
