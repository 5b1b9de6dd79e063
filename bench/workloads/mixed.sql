-- What databases do: loading, indexing, joins, grouping, sorting, text search, windows, triggers, updates and deletes.
-- The benchmark adds many small statements to the end, so that parsing and planning count too.
pragma temp_store = memory;
create table customer(id integer primary key, name text not null, city text, joined text);
create table product(id integer primary key, code text unique, price real, stock integer);
create table sale(id integer primary key, customer integer, product integer, quantity integer, day text, note text);
create table audit(product integer, change integer);
create index sale_by_customer on sale(customer);
create trigger restocked after update of stock on product begin insert into audit values (old.id, new.stock - old.stock); end;
create temp view numbers as with recursive n(i) as (select 1 union all select i + 1 from n) select i from n;

begin;
insert into customer select i, printf('%s %s%d', substr('AnnBobCyDoraEliFay', 1 + i % 16, 3), char(65 + i * 7 % 26), i * 7919 % 10007),
  'City ' || (i * 31 % 97), date('2015-01-01', '+' || (i * 13 % 3000) || ' days') from numbers limit 2000;
insert into product select i, hex(i * 2654435761 % 1000003), 0.5 + i * 37 % 400 / 4.0, 100 from numbers limit 500;
insert into sale select i, 1 + i * 7919 % 2000, 1 + i * i % 499, 1 + i % 9, printf('202%d-%02d-%02d', i % 4, 1 + i * 5 % 12, 1 + i * 11 % 28),
  'order ' || (i * 48271 % 65537) || iif(i % 5, ' sent by post', ' collected at the counter') from numbers limit 20000;
commit;
create index sale_by_day on sale(day, product);
create index customer_by_name on customer(name collate nocase);
analyze;

select city, count(*), sum(quantity * price) from sale join customer on customer.id = customer join product on product.id = product
  group by city order by 3 desc, 1 limit 20;
select substr(day, 1, 7), count(distinct customer), max(quantity) from sale group by 1;
select count(*) from sale where note like '%12%counter' or note glob '*99? sent*';
select name, (select sum(quantity) from sale where customer = customer.id) as total from customer order by total desc, name limit 25;
select id, note from sale order by note desc, id limit 10 offset 5000;
select count(*) from product where not exists (select 1 from sale where day between '2021-01-01' and '2021-01-05' and product = product.id);
select max(running), sum(place) from (select sum(quantity) over (partition by product order by day, id) as running,
  rank() over (order by quantity) as place from sale where id % 8 = 0);
select count(*) from (select customer from sale where quantity > 7 intersect select id from customer where joined < '2019');
select sum(json_object('id', id, 'name', name) ->> 'id'), length(group_concat(upper(replace(name, ' ', '_')))) from customer;

begin;
update sale set note = note || ' (checked)', quantity = quantity + 1 where id % 4 = 0;
update product set stock = stock - total from (select product, sum(quantity) as total from sale group by 1) where product = product.id;
delete from sale where day < '2020-09';
commit;
begin;
delete from customer where id % 3 = 0;
rollback;
select count(*), sum(change) from audit;
pragma quick_check;
