"""Caption and long-tail metrics, and paired tests."""
