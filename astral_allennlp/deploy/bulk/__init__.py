"""`astral tag`: files in and a file out, over several processes, and resumable. Start at `job`."""
