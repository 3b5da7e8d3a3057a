"""Works out what a config may leave unsaid, and names what it may not."""
