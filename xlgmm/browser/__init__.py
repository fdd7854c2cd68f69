"""The calls that the page makes: JSON in, and everything that it shows out, as JSON.

A call names all that it needs, so the page can start Python afresh at any time and lose nothing.
"""
