"""Who reads what: a story's arcs and routes, reasoned about in sets and never listed."""
