retail:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('RETAIL_DATABASE') }}"
      threads: 2
      settings:
        TimeZone: UTC
