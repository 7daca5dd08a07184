cores: all
# Stamps decide which of tokenmill's jobs rerun; `code` and `params` are for your own rules.
rerun-triggers: [mtime, code, params]
# A _ledger.json stands for its directory, and can be unchanged although the documents differ.
max-checksum-file-size: "0"
rerun-incomplete: true
# The workflow takes its own file lock, which the kernel releases if the run is killed.
nolock: true
# The default scheduler starts a solver for every decision.
scheduler: greedy
