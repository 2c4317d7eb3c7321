"""Examine a host as its workload user meets it. Nothing here writes. `examination` has the order of the checks."""
