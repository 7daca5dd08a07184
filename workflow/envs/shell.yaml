# For `--software-deployment-method conda`. The rules run the installed tokenmill, which is the one
# that computed their keys, so this environment supplies only the shell tools.
channels:
  - conda-forge
dependencies:
  - bash
  - coreutils
