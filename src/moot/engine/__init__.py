"""The chamber that protocols work in, and the runner that drives them."""
