"""What is shuffled: units, and what stands in for unknown authors."""
