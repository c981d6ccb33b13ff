"""Circuit switching, by a visit to every state that a batch of messages can reach."""
