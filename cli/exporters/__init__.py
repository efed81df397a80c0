"""A playbook, written out for other tools. Each exporter is a pure function to text."""
