"""Forms: the kinds of file that `stylecontent apply` reads, and writes its answers in."""
