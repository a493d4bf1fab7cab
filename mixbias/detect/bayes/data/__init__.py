"""The input, checked and made compact."""
