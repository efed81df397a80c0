"""Turns an action into streamed prose."""
