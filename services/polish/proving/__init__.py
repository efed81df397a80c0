"""The proof of a story with state: that no player is ever stranded.

docs/proof.md says what is proved. It asks who can finish before it asks who can arrive, since the
first answer is usually "everyone", and then the second is not needed.

1. The program becomes a graph (`model.flow`), whose edges are guards and statements, and is cut
   into strongly connected components. A variable is carried only from its first mention to its last
   use, and an option that bars nothing but itself is no variable at all. In a script, the place,
   the calls and the temporaries are part of a node. Its offers are not held: the player picks each
   as it is made or passes it over, and the turn runs to its end before the pick is taken.
2. Who can leave each component is worked out backwards from its exits (`leaving`). A deck's
   cooldowns are followed exactly only if play cannot always end whichever cards are cooling.
3. If some states cannot leave, `reach` asks whether anyone can come to them. Where step 2 grows
   dear, it is asked only of the states that can be reached, or that follow from a random game.
4. A dead end is reported only with a route that the interpreter has replayed (`routes`). A fault,
   such as a division by zero, is an edge to a node with no way out, and is found in the same way.
5. What nobody reaches is asked last (`findings.coverage`). Guided play shows most of a story to be
   reachable, and the search settles the rest.

A text that the game sets is tried as each text that the story names, and as two that it does not.
The same search gives the routes of written story tests and of the studio's map (`directions`).
"""
