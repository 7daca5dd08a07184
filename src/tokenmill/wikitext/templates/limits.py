"""Limits and costs of template expansion.

Budgets are step counts, not times, so a page renders identically on any machine. A step is about
one Lua instruction, or 10 ns.
"""

CALL_STEPS = 30_000_000  # for one top-level call, including its nested calls
PAGE_STEPS = 300_000_000
FUNCTION_STEPS = 200
LOOKUP_STEPS = 2000  # per page lookup
PARSE_STEPS = 30  # per byte
MAX_NAME_BYTES = 2000  # of a name that are parsed and kept in caches
MAX_DEPTH = 100  # of nested calls, as in MediaWiki
MAX_RESULT_BYTES = 2 << 20  # per call; MediaWiki has this limit for a whole page
MAX_PAGE_RESULT_BYTES = 16 << 20
MAX_CACHE_BYTES = 32 << 20
