const assert = require('assert');
const { runner } = require('node-pg-migrate');
const { Client } = require('pg');

async function work(client, number) {
  const owner = `client ${number}`;
  await client.query("select set_config('app.owner', $1, false)", [owner]);
  const { id } = (await client.query('insert into account (owner) values ($1) returning id', [owner])).rows[0];
  const enter = (amount) =>
    client.query({
      name: 'enter',
      text: "insert into entry (account_id, amount, note) values ($1, $2, current_setting('app.owner'))",
      values: [id, amount],
    });
  for (let amount = 1; amount <= 20; amount++) {
    await client.query('begin');
    await enter(amount);
    await client.query('savepoint trial');
    await enter(-1);
    await client.query('rollback to trial');
    await client.query('update account set balance = balance + $1 where id = $2', [amount, id]);
    await client.query('update account set balance = balance + $1 where id = 1', [amount]);
    await client.query('commit');
    const { rows } = await client.query('select owner, balance from account where id = $1', [id]);
    assert.deepStrictEqual(rows, [{ owner, balance: (amount * (amount + 1)) / 2 }]);
  }
  await client.end();
}

(async () => {
  if (process.argv[2] === 'migrate') {
    await runner({ databaseUrl: {}, dir: `${__dirname}/migrations`, direction: 'up', migrationsTable: 'migrations' });
    return;
  }
  const clients = Array.from({ length: 50 }, () => new Client());
  await Promise.all(clients.map((client) => client.connect()));
  await Promise.all(clients.map(work));
})();
