"""Statistics, validation, models and genetic programming. Frames in, frames out."""
