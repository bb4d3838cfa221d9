"""What the difference is: a word's senses, and each region's share of them."""
