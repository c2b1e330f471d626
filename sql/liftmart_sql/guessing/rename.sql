-- Give a file's column the name that it has in the source's other files.
alter table {{ table | id }} rename {{ old | id }} to {{ new | id }}
