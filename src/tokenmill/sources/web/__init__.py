"""Web pages: WARC, WET and HTML files, and every format of `text`."""
