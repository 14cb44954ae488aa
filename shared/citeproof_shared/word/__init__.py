"""The parts of a Word file, as both the library and the manuscript check read them."""
