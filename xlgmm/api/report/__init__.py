"""Figures as Vega-Lite specifications, and the page that presents a result."""
