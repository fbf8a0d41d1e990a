"""What differs between two states of a frame or a file."""
