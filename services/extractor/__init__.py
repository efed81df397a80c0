"""The extractor: prose in, proposed facts and continuity findings out."""
