"""How arrays and attributes become the bytes of a saved file, and come back without running any code."""
