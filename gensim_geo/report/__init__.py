"""The HTML page. The modules here gather its data; ``web/`` has its markup, styles and scripts."""
