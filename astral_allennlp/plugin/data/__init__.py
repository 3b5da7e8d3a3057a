"""From a corpus to batches of tensors: the reader, the sampler and the loaders."""
