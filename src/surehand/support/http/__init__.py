"""The one HTTP client. Its users choose their limits, and put its failures into their own words.

Start at `client`. It builds on `exchange` for limits, `transports` for connections and `proxies` for the choice of a
proxy. `retries` says when a failed request is sent again.
"""
