name: stack
profile: stack
flags:
  send_anonymous_usage_stats: false
models:
  +materialized: table
