"""The models of the bank. Django writes their migrations."""
