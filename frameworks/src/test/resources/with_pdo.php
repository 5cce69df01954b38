<?php
const CLIENTS = 50;

function run(PDO $db, string $sql, array $values = []): PDOStatement
{
    $statement = $db->prepare($sql);
    $statement->execute($values);
    return $statement;
}

function check(bool $holds, string $what): void
{
    if (!$holds) {
        throw new LogicException($what);
    }
}

function migrate(PDO $db): void
{
    $db->beginTransaction();
    $db->exec('create table account (id serial primary key, owner text unique, balance int default 0)');
    $db->exec('create table entry (id serial primary key, account_id int references account, amount int)');
    $db->commit();
    $db->exec('alter table entry add column note text');
    $db->exec('create index concurrently on entry (account_id)');
    run($db, 'insert into account (owner) values (?)', ['bank']);
    check($db->lastInsertId() === '1', 'the first id');
}

function client(PDO $db, string $owner): void
{
    run($db, 'insert into account (owner) values (?)', [$owner]);
    $account = $db->lastInsertId();
    while (run($db, 'select count(*) from account')->fetchColumn() <= CLIENTS) {
        usleep(100_000); // Until all have connected.
    }
    $enter = 'insert into entry (account_id, amount, note) values (?, ?, ?)';
    for ($amount = 1; $amount <= 20; $amount++) {
        run($db, $enter, [$account, $amount, $owner]);
        $entry = $db->lastInsertId($amount % 2 ? 'entry_id_seq' : null);
        $row = run($db, 'select note, amount from entry where id = ?', [$entry])->fetch(PDO::FETCH_NUM);
        check($row === [$owner, $amount], 'its own entry');

        $db->beginTransaction();
        run($db, $enter, [$account, -1, $owner]);
        check($db->lastInsertId() > $entry, 'a later id');
        $db->rollBack();

        $db->beginTransaction();
        run($db, 'update account set balance = balance + ? where id = ?', [$amount, $account]);
        run($db, 'update account set balance = balance + ? where id = 1', [$amount]);
        $db->commit();
    }
    check($db->lastInsertId('account_id_seq') === $account, 'its own account');
}

if ($argv[1] === 'migrate') {
    migrate(new PDO('pgsql:'));
    exit;
}
for ($number = 0; $number < CLIENTS; $number++) {
    if (pcntl_fork() === 0) {
        client(new PDO('pgsql:'), "client $number");
        exit;
    }
}
$failed = false;
while (pcntl_wait($status) > 0) {
    $failed = $failed || $status !== 0;
}
exit($failed ? 1 : 0);
