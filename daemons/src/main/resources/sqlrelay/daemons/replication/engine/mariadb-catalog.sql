SELECT 'R', '', LOWER(table_name), CONCAT('`', REPLACE(table_name, '`', '``'), '`'),
       CASE WHEN table_type IN ('VIEW', 'SEQUENCE') THEN table_type WHEN engine = 'InnoDB' THEN 'TABLE' ELSE 'UNSAFE' END
  FROM information_schema.tables
 WHERE table_schema = DATABASE() AND table_type <> 'TEMPORARY' AND table_name NOT LIKE 'sqlrelay\_%';

SELECT 'C', '', LOWER(table_name), LOWER(column_name), CONCAT('`', REPLACE(column_name, '`', '``'), '`'), column_type,
       REPLACE(NULLIF(column_default, 'NULL'), CONCAT('`', DATABASE(), '`.'), ''),
       CONCAT(IF(extra LIKE '%auto_increment%', 'i', ''), IF(extra LIKE '%INVISIBLE%', 'h', ''),
              IF(data_type = 'timestamp' OR extra LIKE '%on update%', 't', ''), IF(extra LIKE '%VIRTUAL%', 'v', ''))
  FROM information_schema.columns
 WHERE table_schema = DATABASE() AND table_name NOT LIKE 'sqlrelay\_%' ORDER BY table_name, ordinal_position;

SELECT 'H', '', LOWER(table_name), 'iud', 'now()' FROM information_schema.tables
 WHERE table_schema = DATABASE() AND table_type = 'SYSTEM VERSIONED';

SELECT 'V', '', LOWER(table_name), generation_expression FROM information_schema.columns
 WHERE table_schema = DATABASE() AND extra LIKE '%VIRTUAL%';

SELECT 'K', '', LOWER(table_name), index_name, LOWER(column_name) FROM information_schema.statistics
 WHERE table_schema = DATABASE() AND non_unique = 0 AND table_name NOT LIKE 'sqlrelay\_%';

SELECT 'H', '', LOWER(event_object_table), LOWER(LEFT(event_manipulation, 1)), action_statement
  FROM information_schema.triggers WHERE event_object_schema = DATABASE();

SELECT 'H', '', LOWER(table_name), 's', REPLACE(NULLIF(view_definition, ''), CONCAT('`', DATABASE(), '`.'), '')
  FROM information_schema.views WHERE table_schema = DATABASE();

SELECT 'F', '', LOWER(table_name), '', LOWER(referenced_table_name), IF(update_rule IN ('CASCADE', 'SET NULL'), 'u', ''),
       CASE delete_rule WHEN 'CASCADE' THEN 'd' WHEN 'SET NULL' THEN 'u' ELSE '' END
  FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE();

SELECT 'M', '', LOWER(routine_name), IF(sql_mode LIKE '%ORACLE%', NULL, NULLIF(routine_definition, '')), ''
  FROM information_schema.routines WHERE routine_schema = DATABASE();

SELECT 'D', '', LOWER(schema_name) FROM information_schema.schemata WHERE schema_name <> DATABASE();
