"""The paper of Lai, Tsai, Hsu and Li: the crossed cube, and the tori that fill it."""
