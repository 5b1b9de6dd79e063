-- Builds a database that outgrows its page cache, and queries it in many ways. Nothing here is random.
.bail on
pragma cache_size = 50;
pragma secure_delete = on;
pragma foreign_keys = on;
create table product(id integer primary key, name text unique collate nocase, price real check (price > 0), picture blob);
create table sale(id integer primary key, product references product on delete cascade, day text, quantity int, note text);
create table audit(product, old_price, new_price, primary key (product, old_price)) without rowid;
create trigger repriced after update of price on product begin insert into audit values (old.id, old.price, new.price); end;
create view revenue as select name, round(sum(quantity * price), 2) as total from sale join product on product.id = product group by 1;

begin;
insert into product select value, printf('Item %04x', value * 40503 % 65536), 0.25 + value % 97 * 1.5, zeroblob(value % 7 * 900)
  from generate_series(1, 500);
insert into sale select value, 1 + value * 7919 % 500, date('2020-01-01', '+' || (value * 31 % 1400) || ' days'), 1 + value % 9,
  json_object('serial', value * 6364136223846 % 1000000007, 'tags', json_array(value % 5, hex(value))) from generate_series(1, 20000);
create index sale_by_day on sale(day, product);
commit;

begin;
update sale set note = upper(note) || note;
savepoint inner_work;
delete from sale where quantity > 4;
rollback to inner_work;
select count(*), sum(length(note)) from sale;
rollback;

update product set price = price * 1.125 where id % 4 = 0;
delete from product where name like '%ff%';
insert into product(id, name, price) values (1, 'x', 1) on conflict (id) do update set name = 'Renamed' returning name;
alter table sale add column channel text default 'shop';
analyze;

.mode box
select strftime('%Y', day) as year, count(*), sum(quantity), round(avg(note ->> 'serial'), 3) from sale group by 1;
select name, total, rank() over (order by total desc), sum(total) over (order by total desc, name rows 2 preceding)
  from revenue order by total desc, name limit 8;
.mode csv
select count(*), min(old_price), max(new_price) from audit;
with recursive collatz(n, steps) as (select 837799, 0 union all select iif(n % 2, 3 * n + 1, n / 2), steps + 1 from collatz where n > 1)
  select max(n), max(steps) from collatz;
select product from sale where day between '2021-03-01' and '2021-03-03' except select product from audit order by 1 limit 10;
select 9223372036854775807 / -3, -17 % 5, 1 << 62, cast('12e2' as real), typeof(2.0), quote(x'00ff'), unicode('é');
.once report.csv
select * from revenue order by name;
pragma integrity_check;
