create table planets (
    id integer primary key,
    name text not null unique,
    kind text not null,
    radius_km integer not null,
    year_days real not null
);
create table moons (
    id integer primary key,
    planet_id integer not null references planets,
    name text not null,
    radius_km integer not null,
    discovered integer
);
insert into planets values
    (1, 'Mercury', 'rocky', 2440, 88.0),
    (2, 'Venus', 'rocky', 6052, 224.7),
    (3, 'Earth', 'rocky', 6371, 365.3),
    (4, 'Mars', 'rocky', 3390, 687.0),
    (5, 'Jupiter', 'gas giant', 69911, 4332.6),
    (6, 'Saturn', 'gas giant', 58232, 10759.2),
    (7, 'Uranus', 'ice giant', 25362, 30688.5),
    (8, 'Neptune', 'ice giant', 24622, 60195.0);
insert into moons (planet_id, name, radius_km, discovered) values
    (3, 'Moon', 1737, null),
    (4, 'Phobos', 11, 1877),
    (4, 'Deimos', 6, 1877),
    (5, 'Io', 1822, 1610),
    (5, 'Europa', 1561, 1610),
    (5, 'Ganymede', 2634, 1610),
    (5, 'Callisto', 2410, 1610),
    (6, 'Titan', 2575, 1655),
    (6, 'Enceladus', 252, 1789),
    (7, 'Titania', 788, 1787),
    (8, 'Triton', 1353, 1846);
