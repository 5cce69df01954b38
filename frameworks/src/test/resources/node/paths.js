const { Client } = require('pg');

const text = 'select path() from t where id = $1';
const ways = {
  simple: { text: text.replace('$1', '1') },
  unnamed: { text, values: [1] },
  named: { name: 'path', text, values: [1] },
};

(async () => {
  const client = new Client();
  await client.connect();
  for (const [way, query] of Object.entries(ways)) {
    let result;
    for (let run = 0; run < 10; run++) {
      result = await client.query(query);
    }
    console.log(`${way}: ${result.rows[0].path}`);
  }
  await client.end();
})();
