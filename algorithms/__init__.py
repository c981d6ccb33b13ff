"""Networks, routings, embeddings and searches. Nothing here is trusted: verify/ checks what it gives."""
