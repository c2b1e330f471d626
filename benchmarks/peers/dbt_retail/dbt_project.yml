name: retail
profile: retail
flags:
  send_anonymous_usage_stats: false
models:
  +materialized: table
