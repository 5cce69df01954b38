<?php
[, $port, $user, $password, $database] = $argv;
$awkward = "it's \\ \"é€\" ? \\";

function same($expected, $actual) {
    if ($expected !== $actual) {
        throw new Exception(var_export($actual, true) . " is not " . var_export($expected, true));
    }
}

$link = new mysqli("127.0.0.1", $user, $password, $database, (int) $port);
$link->set_charset("utf8mb4");
$link->query("insert into items values (1, '" . $link->real_escape_string($awkward) . "')");
same(1, $link->affected_rows);
same([[1, $awkward]], $link->execute_query("select id, label from items where id = ?", [1])->fetch_all());
$link->begin_transaction();
$link->query("delete from items");
same(true, $link->change_user($user, $password, $database));
$link->select_db($link->query("select database()")->fetch_column());
same(true, $link->ping());
$link->multi_query("select count(*) from items; select count(*) from digits");
same([["1"]], $link->store_result()->fetch_all());
$link->next_result();
same([["10"]], $link->store_result()->fetch_all());
$link->close();

foreach ([2 => true, 3 => false] as $id => $emulates) {
    $pdo = new PDO("mysql:host=127.0.0.1;port=$port;dbname=$database;charset=utf8mb4", $user, $password,
        [PDO::ATTR_EMULATE_PREPARES => $emulates]);
    $pdo->beginTransaction();
    $pdo->prepare("insert into items values (:id, :label)")->execute(["id" => $id, "label" => $awkward]);
    same(true, $pdo->inTransaction());
    $pdo->commit();
    same(false, $pdo->inTransaction());
    $select = $pdo->prepare("select id, label from items where id = ?");
    $select->bindValue(1, $id, PDO::PARAM_INT);
    $select->execute();
    same([[$id, $awkward]], $select->fetchAll(PDO::FETCH_NUM));
}
echo "ok\n";
