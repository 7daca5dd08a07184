"""Loading of plugin files. Plugin authors import from `tokenmill.plugins`."""
