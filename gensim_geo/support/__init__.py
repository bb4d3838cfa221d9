"""What every layer uses: threads, files, arrays and printing."""
