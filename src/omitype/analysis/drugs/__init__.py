"""Drug response, learnt from a screen of cell lines and predicted for the patients."""
