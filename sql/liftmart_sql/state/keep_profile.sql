{% set rows %}
select {{ table | text }} as table_name, *, {{ stamp | text }} as stamp from profiled
{% endset %}
create table if not exists state.profile_{{ part }} as {{ rows }} limit 0;
insert into state.profile_{{ part }} {{ rows }};
