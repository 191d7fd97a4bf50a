// Zooms and pans a frame.
