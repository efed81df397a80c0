"""`fablewire test`: plays that an author writes down, and that the story must go on allowing."""
