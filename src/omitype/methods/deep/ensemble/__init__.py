"""The base of MOCSS and DILCR: networks with a shared and a specific code per omics, many trained as one batch."""
