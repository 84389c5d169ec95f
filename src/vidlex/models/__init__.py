"""The methods, each a folder or a file, and the registry through which the rest finds them."""
