"""One question asked many times: over a range of sizes or over sets of failed links, on many cores."""
