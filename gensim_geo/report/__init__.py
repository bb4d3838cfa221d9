"""Plots, maps and the HTML page."""
