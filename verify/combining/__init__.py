"""One verdict from many: over a range of sizes, or over sets of failed links."""
