<?php
$ways = [
    'prepared' => [],
    'emulated' => [PDO::ATTR_EMULATE_PREPARES => true],
    'unnamed' => [PDO::PGSQL_ATTR_DISABLE_PREPARES => true],
];
foreach ($ways as $way => $options) {
    $db = new PDO('pgsql:', null, null, $options);
    for ($run = 0; $run < 10; $run++) {
        $statement = $db->prepare('select path() from t where id = ?');
        $statement->execute([1]);
    }
    echo "$way: {$statement->fetchColumn()}\n";
}
