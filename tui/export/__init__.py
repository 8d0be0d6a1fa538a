"""A run as a file for other programs: a slide, a web page, or a trace for Perfetto."""
