"""STA, SIM, FL and J for rewrites."""
