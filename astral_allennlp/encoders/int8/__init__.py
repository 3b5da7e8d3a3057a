"""A frozen BERT or RoBERTa in 8-bit integers, on ONNX Runtime. None of it needs torch."""
