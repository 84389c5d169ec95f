"""Tables, figures and HTML pages. Nothing here changes a result."""
