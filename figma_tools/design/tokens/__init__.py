"""A file's variables or styles as one set of tokens, and that set as text, CSS, a Tailwind theme or DTCG."""
