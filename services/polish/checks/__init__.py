"""What must be true of a story on its way in, and of its playbook on the way out."""
