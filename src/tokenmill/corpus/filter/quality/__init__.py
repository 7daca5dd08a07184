"""Web text: the quality score, the URL blocklist and the lines that recur across a site."""
