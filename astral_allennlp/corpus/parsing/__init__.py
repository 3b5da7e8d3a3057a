"""What the formats' readers share: messages with a place, offsets, and building documents."""
