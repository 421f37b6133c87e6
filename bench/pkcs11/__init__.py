"""What the PKCS #11 module adds to the latency of a Sign call."""
