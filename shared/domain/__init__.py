"""Stories and worlds, and the rules that they follow. Nothing here does any I/O."""
