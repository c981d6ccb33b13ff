"""Networks from files that also say how they route, and the verdicts that those files allow."""
