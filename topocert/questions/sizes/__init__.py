"""The search for one proof that covers a range of sizes, or else for the smallest size that fails."""
