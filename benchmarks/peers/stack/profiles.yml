stack:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('STACK_DATABASE') }}"
      threads: 2
      settings:
        TimeZone: UTC
