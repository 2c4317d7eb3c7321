---
minor_changes:
  - cann_converge - a run with nothing to do takes about as long as a play of one ``ping``.
  - cann_converge - packages go over SSH as one stream, and the controller inspects each once for all hosts.
  - cann_converge - a snapshot is inflated and unpacked at the same time.
bugfixes:
  - cann_converge - a library that the ops or NNAL installer deletes from the toolkit no longer counts as damage.
