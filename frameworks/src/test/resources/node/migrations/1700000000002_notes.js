exports.up = (pgm) => {
  pgm.addColumn('entry', { note: 'text' });
  pgm.createIndex('entry', 'account_id');
  pgm.sql("insert into account (owner) values ('bank')");
};
