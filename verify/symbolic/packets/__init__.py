"""What a packet carries besides its addresses, as formulas: its header, and the class of its message."""
