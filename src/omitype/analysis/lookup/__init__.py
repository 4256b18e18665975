"""Any feature or patient, looked up on the page."""
