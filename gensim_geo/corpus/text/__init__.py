"""The parts that tokenisers are made of."""
