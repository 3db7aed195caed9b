rules:
  unpinned-uses:
    config:
      policies:
        # The examples are for pasting, and a hash in one would only go stale.
        "*": ref-pin
