exports.up = (pgm) => {
  pgm.createTable('account', { id: 'id', owner: { type: 'text', unique: true }, balance: { type: 'int', default: 0 } });
  pgm.createTable('entry', { id: 'id', account_id: { type: 'int', references: 'account' }, amount: 'int' });
};
