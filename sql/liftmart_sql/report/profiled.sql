-- The rows of one of the profile's tables for the sources, or for a lone file, and not for the training marts.
select * from profile.{{ part }} where not starts_with(table_name, 'marts.')
