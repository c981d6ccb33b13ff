"""The writing of certificates. It is not trusted: the standalone checker accepts each before it is kept."""
