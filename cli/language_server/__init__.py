"""`fablewire lsp`. Its answers are those of `polish/editing`.

`server` speaks the protocol, `workspace` finds the stories that a file is a part of, and `checker`
keeps their diagnostics current.
"""
