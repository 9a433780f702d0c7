"""Files in, arrays out: what datasets share."""
