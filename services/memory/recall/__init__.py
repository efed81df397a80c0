"""Recall: finding what bears on a question among all that a branch has told.

Scanning a branch's vectors in the database costs more with every turn, and an approximate index
over all playthroughs is a poor fit for a filter as narrow as one branch. So each replica shortlists
from a `catalogue` in memory, and the database gives only the best few their exact similarity.

Embedding a turn costs more than all the rest of it, and the narrator needs no recall of what its
prompt still holds. So a turn gets its vectors late, and a short game never does.
"""
