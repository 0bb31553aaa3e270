-- Half a year of synthetic orders. Each customer buys mostly from one aisle of twenty products.
select setseed(0.5);

create table orders as
select 'C' || customer as customer,
       'P' || (20 * case when random() < 0.8 then customer % 10 else floor(10 * random()) end + floor(20 * random() ^ 2)) as product,
       1 + floor(2 * random())::integer as quantity,
       now() - random() * interval '180 days' as date
from (select floor(1000 * random())::integer as customer from generate_series(1, 12000)) as visits;
