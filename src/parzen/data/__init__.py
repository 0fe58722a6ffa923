"""The dated table, and what is done to it before estimating: dates, returns and splitting."""
