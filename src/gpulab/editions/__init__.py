"""Makes the Chinese edition from the English one and the catalogues. scripts/translate.py is its command."""
